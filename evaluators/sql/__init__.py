"""Writing SQL for each engine, rendering the dbt project's own, and the shape of every table."""
