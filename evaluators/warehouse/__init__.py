"""Engines, stored state, the dbt call, migrations and publishing."""
