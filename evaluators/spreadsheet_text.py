"""Users' text in a CSV that a spreadsheet may open."""

import re

# What a spreadsheet would run as a formula. A plain negative number, such as the label -1, is safe.
FORMULA_START = r"^[\s]*[=+@-]|^[\t\r]"
PLAIN_NUMBER = r"[+-]?\d+(\.\d+)?"


def defused(value: object) -> object:
    """An apostrophe in front keeps text as text."""
    is_formula = isinstance(value, str) and re.search(FORMULA_START, value) and not re.fullmatch(PLAIN_NUMBER, value)
    return f"'{value}" if is_formula else value


def as_written(text: str) -> str:
    """DuckDB's SQL for text that may have been `defused`, as an id in the output of `classwatch sample` may."""
    return f"if(left({text}, 2) in ('''=', '''+', '''@', '''-'), substr({text}, 2), {text})"
