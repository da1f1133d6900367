"""The warehouse's ids for classes and series."""

from evaluators.labels.ids import Dictionary
from evaluators.warehouse.engines.base import Engine


def load_dictionary(engine: Engine) -> Dictionary:
    return Dictionary(engine.rows("select * from classes"), engine.rows("select * from series"))


def save_dictionary(engine: Engine, dictionary: Dictionary) -> None:
    for table, rows in dictionary.take_added().items():
        if rows:
            engine.write(table, "false", rows)
