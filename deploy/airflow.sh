#!/usr/bin/env bash
# airflow.sh init | serve COMPONENT | health COMPONENT | any Airflow command, such as `dags list`.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)

export AIRFLOW__API__HOST=${BIND_ADDRESS:-127.0.0.1}
export AIRFLOW__API__PORT=$AIRFLOW_PORT
export AIRFLOW__API__SECRET_KEY=$AIRFLOW_SECRET_KEY
export AIRFLOW__API_AUTH__JWT_SECRET=$AIRFLOW_JWT_SECRET
export AIRFLOW__CORE__DAGS_ARE_PAUSED_AT_CREATION=false
export AIRFLOW__CORE__DAGS_FOLDER=$root/dags
export AIRFLOW__CORE__EXECUTION_API_SERVER_URL=http://$AIRFLOW_HOST:$AIRFLOW_PORT/execution/
export AIRFLOW__CORE__EXECUTOR=LocalExecutor
export AIRFLOW__CORE__FERNET_KEY=$AIRFLOW_FERNET_KEY=
export AIRFLOW__CORE__LOAD_EXAMPLES=false
export AIRFLOW__CORE__PARALLELISM=4
export AIRFLOW__CORE__SIMPLE_AUTH_MANAGER_PASSWORDS_FILE=$AIRFLOW_HOME/passwords.json
export AIRFLOW__DATABASE__SQL_ALCHEMY_CONN=postgresql+psycopg2://airflow:$AIRFLOW_DB_PASSWORD@$POSTGRES_HOST:$POSTGRES_PORT/airflow

case $* in
  init)
    airflow db migrate
    # Without this file Airflow makes up a password and prints it in its log.
    umask 077
    printf '{"admin": "%s"}\n' "$AIRFLOW_ADMIN_PASSWORD" > "$AIRFLOW__CORE__SIMPLE_AUTH_MANAGER_PASSWORDS_FILE"
    ;;
  "serve api") exec airflow api-server ;;
  # Task logs are on a shared volume, so the log server, which listens on every interface, is not needed.
  "serve scheduler") exec airflow scheduler --skip-serve-logs ;;
  "serve dag-processor") exec airflow dag-processor ;;
  "health api") exec "$root/deploy/answers.sh" "$AIRFLOW_PORT/api/v2/monitor/health" ;;
  "health scheduler") exec airflow jobs check --job-type SchedulerJob --local ;;
  "health dag-processor") exec airflow jobs check --job-type DagProcessorJob --local ;;
  *) exec airflow "$@" ;;
esac
