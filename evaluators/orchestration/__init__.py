"""The Airflow DAGs. They need the `airflow` extra, and nothing else in the package imports them."""
