"""A worksheet on which text is always text, and a formula always has a value."""

from collections.abc import Iterable
from typing import Any

from xlsxwriter import Workbook

UNDEFINED = "n/a"
# Every sheet has a title, a note and one more row above its table.
HEADING_ROW = 3
FIRST_ROW = HEADING_ROW + 1
_STYLES: dict[str, dict[str, Any]] = {
    "plain": {},
    "title": {"bold": True, "font_size": 14},
    "note": {"font_color": "#5a6675"},
    "label": {"bold": True},
    "heading": {"bold": True, "bottom": 1, "bg_color": "#f4f6f8", "align": "right"},
    "corner": {"bold": True, "bottom": 1, "bg_color": "#f4f6f8"},
    "input": {"font_color": "#0050a0"},
    "hit": {"font_color": "#0050a0", "bg_color": "#dfe4ea", "bold": True},
    "score": {"num_format": "0.000", "align": "right"},
}


class Sheet:
    def __init__(self, book: Workbook, name: str, title: str, note: str) -> None:
        self.book, self.grid = book, book.add_worksheet(name)
        self._styles = {style: book.add_format(properties) for style, properties in _STYLES.items()}
        self.text(0, 0, title, "title")
        self.text(1, 0, note, "note")
        self.grid.freeze_panes(FIRST_ROW, 1)
        self.grid.set_column(0, 0, 28)

    def text(self, row: int, column: int, text: str, style: str = "label") -> None:
        # XlsxWriter takes a string of this shape for its own XML. In two pieces it is escaped like any other.
        if text.startswith("<r>") and text.endswith("</r>"):
            self.grid.write_rich_string(row, column, text[:1], self._styles[style], text[1:], self._styles[style])
        else:
            self.grid.write_string(row, column, text, self._styles[style])

    def headings(self, names: Iterable[str], width: int = 12) -> None:
        for column, name in enumerate(names):
            self.text(HEADING_ROW, column, name, "heading" if column else "corner")
            if column:
                self.grid.set_column(column, column, min(max(width, len(name) + 2), 24))

    def number(self, row: int, column: int, value: float, style: str = "input") -> None:
        self.grid.write_number(row, column, value, self._styles[style])

    def formula(self, row: int, column: int, formula: str, value: float | None, style: str = "plain") -> None:
        """`value` is what viewers that do not calculate will show."""
        self.grid.write_formula(row, column, f"={formula}", self._styles[style], UNDEFINED if value is None else value)

    def shade_where(self, cells: str, condition: str, colour: str) -> None:
        shade = self.book.add_format({"bg_color": colour})
        self.grid.conditional_format(
            cells, {"type": "formula", "criteria": f"={condition}", "format": shade, "stop_if_true": True}
        )

    def shade_scores(self, cells: str) -> None:
        """From orange at 0 to blue at 1."""
        stops = {"min": (0, "#eda672"), "mid": (0.7, "#ffffff"), "max": (1, "#9ccbe8")}
        rule: dict[str, object] = {"type": "3_color_scale"}
        for stop, (value, colour) in stops.items():
            rule |= {f"{stop}_type": "num", f"{stop}_value": value, f"{stop}_color": colour}
        self.grid.conditional_format(cells, rule)
