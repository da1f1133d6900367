#!/usr/bin/env bash
# A role and a database for each program. Superset may read the marts, and nothing else of classwatch's.
set -euo pipefail

psql --quiet --set ON_ERROR_STOP=1 --username "$POSTGRES_USER" --dbname postgres <<'SQL'
-- A statement that fails must not be logged with its password.
set log_min_error_statement = panic;
\getenv airflow_password AIRFLOW_DB_PASSWORD
\getenv classwatch_password CLASSWATCH_DB_PASSWORD
\getenv superset_password SUPERSET_DB_PASSWORD
create role airflow login password :'airflow_password';
create role classwatch login password :'classwatch_password';
create role superset login password :'superset_password';

create database airflow owner airflow;
create database classwatch owner classwatch;
create database superset owner superset;
revoke all on database airflow, classwatch, superset from public;
grant connect on database classwatch to superset;

\connect classwatch
create schema classwatch authorization classwatch;
grant usage on schema classwatch to superset;
alter default privileges for role classwatch in schema classwatch grant select on tables to superset;
SQL
