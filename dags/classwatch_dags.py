"""classwatch's Airflow DAGs, for the project that CLASSWATCH_CONFIG names."""

from evaluators.orchestration.dags import follow_up_dag, nightly_dag, weekly_dag

nightly = nightly_dag(cron="0 3 * * *")
weekly = weekly_dag(cron="0 6 * * 1")
follow_up = follow_up_dag()
