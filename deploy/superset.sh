#!/usr/bin/env bash
# superset.sh init | serve | health
set -euo pipefail
deploy=$(cd "$(dirname "$0")" && pwd)

export SUPERSET_CONFIG_PATH=$deploy/superset/superset_config.py
export SUPERSET_DB_SERVER=postgresql+psycopg2://superset:$SUPERSET_DB_PASSWORD@$POSTGRES_HOST:$POSTGRES_PORT

case $* in
  init)
    superset db upgrade
    # A no-op once the user exists.
    superset fab create-admin --username admin --firstname classwatch --lastname admin \
      --email admin@example.invalid --password "$SUPERSET_ADMIN_PASSWORD"
    superset init
    scratch=$(mktemp -d)
    trap 'rm -r "$scratch"' EXIT
    CLASSWATCH_MARTS_URI=$SUPERSET_DB_SERVER/classwatch python "$deploy/superset/bundle.py" "$scratch/dashboard.zip"
    superset import-dashboards --path "$scratch/dashboard.zip" --username admin
    ;;
  serve)
    exec gunicorn --bind "${BIND_ADDRESS:-127.0.0.1}:$SUPERSET_PORT" --threads 8 --timeout 120 'superset.app:create_app()'
    ;;
  health) exec "$deploy/answers.sh" "$SUPERSET_PORT/health" ;;
  *) echo "Choose init, serve or health." >&2; exit 2 ;;
esac
