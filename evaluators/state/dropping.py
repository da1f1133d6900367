"""Taking one model's rows out of the warehouse."""

from collections.abc import Collection

from evaluators.warehouse.engines.base import Engine, own_tables, windowed_tables


def drop_rows(engine: Engine, name: str, kept: Collection[str]) -> None:
    """What says that work was done goes first, so that a killed call can be repeated."""
    own = [table for table, schema in own_tables().items() if "model_name" in schema.columns]
    ordered = dict.fromkeys(["memos", "marks", *own, *windowed_tables(), "fct_scorecard", "fct_volume"])
    present = engine.tables() - {"series", "published", *kept}
    for table in ordered:
        if table in present:
            engine.replace(table, engine.of_model(name))
