# Superset's image is built with 3.11.
ARG PYTHON=3.14
FROM python:${PYTHON}-slim-bookworm AS base
RUN pip install --no-cache-dir uv==0.14.1 \
    && useradd --create-home --uid 10001 service \
    && install -d -o service /var/lib/classwatch /var/lib/airflow /var/lib/superset
ENV PATH=/opt/venv/bin:$PATH UV_NO_CACHE=1
WORKDIR /opt/classwatch

FROM base AS airflow
COPY . .
RUN deploy/install.sh airflow /opt/venv
USER service

FROM base AS superset
# For machines on which some dependency has no wheel.
RUN apt-get update && apt-get install -y --no-install-recommends build-essential && rm -rf /var/lib/apt/lists/*
COPY deploy deploy
RUN deploy/install.sh superset /opt/venv
USER service
