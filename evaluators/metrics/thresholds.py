"""Which threshold: the best one for F1, for a target, or for the costs of the two mistakes."""

from dataclasses import dataclass
from math import isfinite

import duckdb

from evaluators.errors import InputError, listing
from evaluators.labels.ids import ALL
from evaluators.sql.dialect import DUCKDB
from evaluators.sql.schemas import Row
from evaluators.sql.workbench import fetch


@dataclass(frozen=True, kw_only=True)
class Goal:
    """With nothing given, the best F1. `accuracy` is that of the rows still answered when low confidence abstains."""

    precision: float | None = None
    recall: float | None = None
    accuracy: float | None = None
    miss_cost: float | None = None
    false_alarm_cost: float | None = None

    def __post_init__(self) -> None:
        targets = [target for target in (self.precision, self.recall, self.accuracy) if target is not None]
        costs = [cost for cost in (self.miss_cost, self.false_alarm_cost) if cost is not None]
        if len(targets) + bool(costs) > 1:
            raise InputError("Give one goal: a precision, a recall, an accuracy, or the costs.")
        if not all(0 < target <= 1 for target in targets):
            raise InputError("A target is a fraction: write 0.9 for 90%.")
        if not all(isfinite(cost) and cost > 0 for cost in costs):
            raise InputError("A cost is a number above 0.")

    @property
    def costs(self) -> tuple[float, float] | None:
        """One that is not given is 1."""
        return (self.miss_cost or 1, self.false_alarm_cost or 1) if self.miss_cost or self.false_alarm_cost else None

    def __str__(self) -> str:
        if self.costs:
            return "the least cost, at {:g} a miss and {:g} a false alarm".format(*self.costs)
        targets = {"a precision": self.precision, "a recall": self.recall, "an accuracy": self.accuracy}
        return next((f"{name} of {target:g}" for name, target in targets.items() if target), "the best F1")


def choose_threshold(
    connection: duckdb.DuckDBPyConnection, curves: str, goal: Goal, label: str | None, positive: str | None
) -> Row:
    """`curves` is a relation like one slice of fct_thresholds. Of equal thresholds, the highest is taken."""
    labels = [row["label"] for row in fetch(connection, f"select distinct label from {curves} order by 1")]
    classes = [own for own in labels if own != ALL]
    if not labels:
        raise InputError("There are no labelled rows with scores to choose a threshold by.")
    if goal.accuracy and (label or ALL not in labels):
        raise InputError("An accuracy is a goal for the confidence of all classes. For one class, give a precision.")
    chosen = ALL if goal.accuracy else label or positive or ""
    if chosen not in labels:
        by_class = f"Name one of the classes {listing(classes)} (--label), or give" if classes else "Give"
        raise InputError(f"{by_class} an accuracy to reach by abstaining, as the goal.")
    least = goal.precision or goal.accuracy
    meets = f"precision >= {least} - 1e-12" if least else f"recall >= {goal.recall or 0} - 1e-12"
    cost = "{} * fn + {} * fp".format(*goal.costs) if goal.costs else "null"
    best = f"round({cost}, 9)" if goal.costs else "-recall" if least else "-precision" if goal.recall else "-f1"
    own = f"{curves} where label = {DUCKDB.quote(chosen)}"
    found = fetch(
        connection, f"select *, {cost} as cost from {own} and {meets} order by {best}, threshold desc limit 1"
    )
    if not found:
        ((most,),) = connection.execute(f"select coalesce(max(precision), 0) from {own}").fetchall()
        raise InputError(f"No threshold gives {goal}. The most is {most:.3f}.")
    row = found[0]
    if goal.costs and row["cost"] > (all_missed := goal.costs[0] * (row["tp"] + row["fn"])):
        raise InputError(f"At these costs, flagging nothing is cheapest: {all_missed:,.6g} against {row['cost']:,.6g}.")
    return row | {"goal": str(goal)}


def in_words(row: Row) -> str:
    start = f"For {row['goal']}, "
    if row["label"] == ALL:
        return (
            f"{start}answer from a confidence of {row['threshold']:.12g}: accuracy {row['precision']:.3f}, "
            f"on {row['flagged_share']:.1%} of the rows."
        )
    cost = "" if row["cost"] is None else f" The cost is {row['cost']:,.6g}."
    return (
        f"{start}flag '{row['label']}' from a score of {row['threshold']:.12g}: precision {row['precision']:.3f}, "
        f"recall {row['recall'] or 0:.3f}, F1 {row['f1']:.3f}, {row['flagged_share']:.2%} of the rows flagged.{cost}"
    )
