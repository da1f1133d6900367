# classwatch on PostgreSQL, with Airflow and Superset. See docs/docker.md.
#   deploy/make-env.sh && docker compose up --build --detach
name: classwatch

x-postgres-address: &postgres-address
  POSTGRES_HOST: postgres
  POSTGRES_PORT: "5432"

x-health: &health
  interval: 30s
  timeout: 25s
  retries: 5
  start_period: 2m

x-airflow: &airflow
  build: {context: ., dockerfile: deploy/Dockerfile, target: airflow}
  init: true
  environment:
    <<: *postgres-address
    BIND_ADDRESS: 0.0.0.0 # inside the container; `ports` keeps it to this machine
    AIRFLOW_HOME: /var/lib/airflow
    AIRFLOW_HOST: airflow-api
    AIRFLOW_PORT: "8080"
    AIRFLOW_ADMIN_PASSWORD: ${AIRFLOW_ADMIN_PASSWORD:?run deploy/make-env.sh}
    AIRFLOW_DB_PASSWORD: ${AIRFLOW_DB_PASSWORD:?run deploy/make-env.sh}
    AIRFLOW_FERNET_KEY: ${AIRFLOW_FERNET_KEY:?run deploy/make-env.sh}
    AIRFLOW_JWT_SECRET: ${AIRFLOW_JWT_SECRET:?run deploy/make-env.sh}
    AIRFLOW_SECRET_KEY: ${AIRFLOW_SECRET_KEY:?run deploy/make-env.sh}
    CLASSWATCH_CONFIG: /var/lib/classwatch/shop/classwatch.yml
    CLASSWATCH_DB_PASSWORD: ${CLASSWATCH_DB_PASSWORD:?run deploy/make-env.sh}
  volumes:
    - airflow:/var/lib/airflow
    - projects:/var/lib/classwatch

x-superset: &superset
  build: {context: ., dockerfile: deploy/Dockerfile, target: superset, args: {PYTHON: "3.11"}}
  init: true
  environment:
    <<: *postgres-address
    BIND_ADDRESS: 0.0.0.0
    SUPERSET_HOME: /var/lib/superset
    SUPERSET_PORT: "8088"
    SUPERSET_ADMIN_PASSWORD: ${SUPERSET_ADMIN_PASSWORD:?run deploy/make-env.sh}
    SUPERSET_DB_PASSWORD: ${SUPERSET_DB_PASSWORD:?run deploy/make-env.sh}
    SUPERSET_SECRET_KEY: ${SUPERSET_SECRET_KEY:?run deploy/make-env.sh}
  volumes:
    - superset:/var/lib/superset

services:
  postgres:
    image: postgres:15.18-bookworm
    restart: unless-stopped
    shm_size: 512mb
    environment:
      POSTGRES_USER: postgres
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?run deploy/make-env.sh}
      AIRFLOW_DB_PASSWORD: ${AIRFLOW_DB_PASSWORD:?run deploy/make-env.sh}
      CLASSWATCH_DB_PASSWORD: ${CLASSWATCH_DB_PASSWORD:?run deploy/make-env.sh}
      SUPERSET_DB_PASSWORD: ${SUPERSET_DB_PASSWORD:?run deploy/make-env.sh}
    volumes:
      - postgres:/var/lib/postgresql/data
      - ./deploy/postgres.sh:/docker-entrypoint-initdb.d/classwatch.sh:ro
    ports: ["127.0.0.1:${POSTGRES_PORT:-5432}:5432"]
    healthcheck:
      <<: *health
      # Over TCP, since the server that runs the set-up script listens on its socket alone.
      test: [CMD, pg_isready, --host, 127.0.0.1]

  demo:
    <<: *airflow
    command: [deploy/demo.sh]
    depends_on:
      postgres: {condition: service_healthy}

  airflow-init:
    <<: *airflow
    command: [deploy/airflow.sh, init]
    depends_on:
      postgres: {condition: service_healthy}

  airflow-api:
    <<: *airflow
    command: [deploy/airflow.sh, serve, api]
    restart: unless-stopped
    ports: ["127.0.0.1:${AIRFLOW_PORT:-8080}:8080"]
    healthcheck:
      <<: *health
      test: [CMD, deploy/airflow.sh, health, api]
    depends_on:
      airflow-init: {condition: service_completed_successfully}

  airflow-dag-processor:
    <<: *airflow
    command: [deploy/airflow.sh, serve, dag-processor]
    restart: unless-stopped
    healthcheck:
      <<: *health
      test: [CMD, deploy/airflow.sh, health, dag-processor]
    depends_on:
      airflow-init: {condition: service_completed_successfully}
      demo: {condition: service_completed_successfully}

  airflow-scheduler:
    <<: *airflow
    command: [deploy/airflow.sh, serve, scheduler]
    restart: unless-stopped
    healthcheck:
      <<: *health
      test: [CMD, deploy/airflow.sh, health, scheduler]
    depends_on:
      # A task that starts before the API server answers fails.
      airflow-api: {condition: service_healthy}
      airflow-dag-processor: {condition: service_healthy}

  superset-init:
    <<: *superset
    command: [deploy/superset.sh, init]
    depends_on:
      demo: {condition: service_completed_successfully}

  superset:
    <<: *superset
    command: [deploy/superset.sh, serve]
    restart: unless-stopped
    ports: ["127.0.0.1:${SUPERSET_PORT:-8088}:8088"]
    healthcheck:
      <<: *health
      test: [CMD, deploy/superset.sh, health]
    depends_on:
      superset-init: {condition: service_completed_successfully}

volumes:
  airflow:
  postgres:
  projects:
  superset:
