"""From confusion cells to numbers. Nothing here imports dbt, Airflow or Great Expectations."""
