#!/usr/bin/env bash
# Load the demo into PostgreSQL, from the folder of CLASSWATCH_CONFIG.
set -euo pipefail

if [[ ! -e $CLASSWATCH_CONFIG ]]; then
  python - <<'PYTHON'
import os
from pathlib import Path

from evaluators.demo.shop import write_shop

write_shop(Path(os.environ["CLASSWATCH_CONFIG"]).parent)
PYTHON
  cat >> "$CLASSWATCH_CONFIG" <<YAML

warehouse:
  engine: postgres
  host: $POSTGRES_HOST
  port: $POSTGRES_PORT
  database: classwatch
  user: classwatch
  password_env: CLASSWATCH_DB_PASSWORD
YAML
fi

# Only the first start loads it. From then on Airflow does, and a model that is blocked must not stop the stack.
loaded=$(dirname "$CLASSWATCH_CONFIG")/output/marts.duckdb
[[ -e $loaded ]] || classwatch run || [[ -e $loaded ]]
