"""The engines, the dbt call and publishing."""
