"""From confusion cells to scores: what the kernel is asked, and how it is run without dbt."""
