"""The three DAGs. Building them imports neither the pipeline nor its libraries.

Each factory takes `config`, the settings file (by default CLASSWATCH_CONFIG), and `name`, which starts the
names of DAGs and Assets so that several projects can share one Airflow. Other keywords go to `DAG`.
"""

from collections.abc import Callable
from datetime import timedelta
from importlib import import_module
from typing import Any

from airflow.sdk import DAG, Asset, CronTriggerTimetable, Param, chain, get_current_context, task
from airflow.sdk.exceptions import AirflowFailException, AirflowSkipException

from evaluators.errors import InputError
from evaluators.orchestration.operator import WarehouseOperator
from evaluators.orchestration.order import Config, Order, find_project
from evaluators.pipeline.night import STEPS

TASK_DEFAULTS = {"retries": 2, "retry_delay": timedelta(minutes=5), "execution_timeout": timedelta(hours=2)}


def marts_asset(name: str = "classwatch") -> Asset:
    """Updated whenever a DAG run has published."""
    return Asset(f"{name}_marts")


def alerts_asset(name: str = "classwatch") -> Asset:
    """Updated when an incident opens. The event's `incidents` holds their ids, by model."""
    return Asset(f"{name}_alerts")


def nightly_dag(config: Config = None, name: str = "classwatch", cron: str | None = "0 3 * * *", **options: Any) -> DAG:
    about = "Score every model through the last complete day, check, alert and publish."
    with _dag(f"{name}_nightly", about, _timetable(cron, config), options) as dag:
        _night(dag, config, name)
    return dag


def weekly_dag(config: Config = None, name: str = "classwatch", cron: str | None = "0 6 * * 1", **options: Any) -> DAG:
    about = "Bring the marts up to date, then write the week's digest and send it."
    with _dag(f"{name}_weekly", about, _timetable(cron, config), options) as dag:
        _night(dag, config, name) >> _task("digest", config)
    return dag


def follow_up_dag(config: Config = None, name: str = "classwatch", **options: Any) -> DAG:
    about = "When an alert opens, see that the review queue is published and that every channel was told."
    with _dag(f"{name}_follow_up", about, [alerts_asset(name)], options) as dag:
        _task("review_queue", config) >> _task("notify", config)
    return dag


def _dag(dag_id: str, description: str, schedule: Any, options: dict[str, Any]) -> DAG:
    defaults = {"description": description, "schedule": schedule, "catchup": False, "max_active_runs": 1}
    task_defaults = {"default_args": TASK_DEFAULTS | options.get("default_args", {})}
    arguments: dict[str, Any] = {"tags": ["classwatch"]} | defaults | options | task_defaults
    return DAG(dag_id, **arguments)


def _timetable(cron: str | None, config: Config) -> CronTriggerTimetable | None:
    """The cron line is read in the project's time zone, so that a night starts after the project's day has ended."""
    try:
        zone = find_project(config).timezone
    except InputError:  # the DAG must stay in Airflow, where its first task reports the mistake
        zone = "UTC"
    return CronTriggerTimetable(cron, timezone=zone, run_immediately=True) if cron else None


def _night(dag: DAG, config: Config, name: str) -> WarehouseOperator:
    """The command's steps, then a verdict for each model. Returns the task that ends the steps."""
    dag.params["day"] = Param(
        None, type=["null", "string"], format="date", description="The last day to score. Default: the day before."
    )
    dag.params["full_refresh"] = Param(False, type="boolean", description="Read every source again.")
    steps = [
        WarehouseOperator(
            task_id=step,
            work=_deferred("take_step", step),
            config=config,
            outlets=[marts_asset(name)] if step == "publish" else [],
        )
        for step in STEPS
    ]
    finish = _task("finish", config)
    chain(*steps, finish, _task("release", config).as_teardown())

    @task(retries=0, map_index_template="{{ model_name }}")
    def model(outcome: Any) -> None:
        get_current_context()["model_name"] = outcome["model"]  # type: ignore[typeddict-unknown-key]
        if outcome["status"] != "done":
            raise AirflowFailException(f"{outcome['model']} is {outcome['status']}: {outcome['message']}")

    @task(outlets=[alerts_asset(name)])
    def alert_opened(outcomes: Any) -> None:
        incidents = {outcome["model"]: outcome["opened"] for outcome in outcomes if outcome["opened"]}
        if not incidents:
            raise AirflowSkipException("No incident opened.")
        get_current_context()["outlet_events"][alerts_asset(name)].extra = {"incidents": incidents}

    model.expand(outcome=finish.output)
    alert_opened(finish.output)
    return finish


def _task(function: str, config: Config) -> WarehouseOperator:
    return WarehouseOperator(task_id=function, work=_deferred(function), config=config)


def _deferred(function: str, *arguments: str) -> Callable[[Order], Any]:
    """A function of work.py, which is imported only when the task runs."""
    return lambda order: getattr(import_module("evaluators.orchestration.work"), function)(order, *arguments)
