#!/usr/bin/env bash
# Make a virtual environment of pinned versions: install.sh airflow|superset FOLDER. It needs uv.
set -euo pipefail
kind=${1:?airflow or superset} folder=$(realpath -m "${2:?a folder}")
cd "$(dirname "$0")/.."

install() { uv pip install --quiet --compile-bytecode --python "$folder" "$@"; }

# Superset's pinned libraries need an older Python.
python=$([[ $kind == superset ]] && echo 3.11 || cat .python-version)
uv venv --quiet --allow-existing --python "$python" "$folder"
case $kind in
  airflow)
    uv export --quiet --frozen --no-dev --no-emit-project --extra airflow --extra postgres | install --requirement -
    # Airflow needs asyncpg when its own database is PostgreSQL.
    install --no-deps --reinstall-package classwatch . asyncpg==0.32.0
    ;;
  superset) install --requirement deploy/superset/requirements.txt ;;
  *) echo "Choose airflow or superset." >&2; exit 2 ;;
esac
