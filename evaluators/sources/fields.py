"""The columns that every scored row has, as SQL over one of the user's tables."""

from collections.abc import Iterable, Mapping
from datetime import date

from evaluators.config.options import Options
from evaluators.sources.table import NO_COLUMN, USUAL_NAMES, Column, Table, key, keys
from evaluators.sources.values import number
from evaluators.sql.dialect import Dialect


def header_keys(options: Options, others: Iterable[str] = ()) -> set[str]:
    """The column names by which the header of a log or a labels file is recognised."""
    usual = keys(tier for names in USUAL_NAMES.values() for tier in names)
    return usual | {key(name) for name in [*options.columns.values(), *others]}


def true_column(table: Table, chosen: str | None) -> Column | None:
    """A table with no truth must say so, or a column with an unusual name would be passed over for an estimate."""
    return (table.role if chosen == NO_COLUMN else table.require_role)("true_label", chosen)


def amounts(table: Table, options: Options) -> dict[str, str]:
    """SQL for `weight`, `weight_text` and `loss`. The loss is as written, before any tiers."""
    dialect, columns = table.dialect, options.columns
    weight = table.role("sample_weight", columns.get("sample_weight"))
    loss = table.role("business_loss", columns.get("business_loss"))
    return {
        "weight": number(table, weight, options) if weight else dialect.literal(1.0),
        "weight_text": table.text(weight),
        "loss": number(table, loss, options) if loss else f"cast(null as {dialect.double})",
    }


def is_missing(label: str, options: Options, dialect: Dialect) -> str:
    return dialect.among(f"coalesce(trim({label}), '')", ["", *(options.null_values or [])])


def with_default_label(label: str, options: Options, dialect: Dialect, today: date | None = None) -> str:
    """SQL for a true label, with `unlabeled` standing in for a missing one. With `today`, only on mature days."""
    if not options.unlabeled:
        return label
    is_due = f"day <= {dialect.literal(options.unlabeled.last_day(today))}" if today else "true"
    default = dialect.quote(options.unlabeled.means)
    return f"case when {is_due} and {is_missing(label, options, dialect)} then {default} else {label} end"


def matching(table: Table, wanted: Mapping[str, str | list[str]]) -> str:
    """SQL for a model's `filter`."""
    tests = [
        table.dialect.among(table.identifier(table.require(column)), [values] if isinstance(values, str) else values)
        for column, values in wanted.items()
    ]
    return " and ".join(tests) or "true"


def select_list(fields: dict[str, str]) -> str:
    return ", ".join(sql if sql == name else f"{sql} as {name}" for name, sql in fields.items())
