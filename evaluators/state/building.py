"""One dbt build serves all the models. Only when it fails do they go one by one."""

from collections.abc import Callable, Sequence

from evaluators.errors import QueryError, WarehouseError
from evaluators.state.blame import is_models_own
from evaluators.state.run import Run


def together_or_alone(run: Run, names: Sequence[str], build: Callable[[Sequence[str]], None]) -> None:
    """`build` takes some models' names. Given none, it must still call dbt."""
    if len(names) > 1:
        try:
            build(names)
            return
        except Exception as error:
            if not is_models_own(error):
                raise
    for name in [name for name in names if name in run.models]:
        with run.guard(name):
            try:
                build([name])
            except QueryError:
                _rule_out_the_warehouse(build)
                raise


def _rule_out_the_warehouse(build: Callable[[Sequence[str]], None]) -> None:
    """If dbt fails with no model's rows too, no model is at fault."""
    try:
        build([])
    except QueryError as error:
        raise WarehouseError(str(error)) from None
