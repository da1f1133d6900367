"""A task that waits for its turn on the warehouse."""

from collections.abc import Callable
from datetime import timedelta
from typing import Any

from airflow.sdk import BaseSensorOperator, Context, PokeReturnValue
from airflow.sdk.exceptions import AirflowFailException

from evaluators.errors import BusyError, InputError
from evaluators.orchestration.order import Config, Order, find_project, last_day

WAIT_INTERVAL = timedelta(seconds=30)
LONGEST_WAIT = timedelta(hours=20)


class WarehouseOperator(BaseSensorOperator):
    """Does `work` once no other run has the warehouse.

    It is a sensor so that waiting takes neither a retry nor a worker slot. Every task waits for itself,
    since any one of them can be cleared and run again alone.
    """

    custom_operator_name = "classwatch"

    def __init__(self, *, work: Callable[[Order], Any], config: Config, **options: Any) -> None:
        super().__init__(mode="reschedule", poke_interval=WAIT_INTERVAL, timeout=LONGEST_WAIT, **options)
        self.work, self.config = work, config

    def poke(self, context: Context) -> bool | PokeReturnValue:
        try:
            return PokeReturnValue(True, self.work(self._order(context)))
        except BusyError as error:
            self.log.info("Waiting. %s", error)
            return False
        except InputError as error:  # no retry mends a setting
            raise AirflowFailException(str(error)) from None

    def _order(self, context: Context) -> Order:
        project, dag_run, params = find_project(self.config), context["dag_run"], context["params"]
        # Manual and asset-triggered runs may have no logical date.
        through = last_day(project.timezone, dag_run.logical_date or dag_run.run_after, params.get("day"))
        run_id = f"{dag_run.dag_id}/{dag_run.run_id}"
        return Order(project, run_id, through, bool(params.get("full_refresh")), bool(dag_run.clear_number))
