"""The workbook: confusion counts as inputs, and everything else as live formulas over them.

The formulas' cached values are the marts' own, so a recalculation checks the one against the other.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from xlsxwriter import Workbook
from xlsxwriter.utility import xl_col_to_name

from evaluators.config.options import ZeroDivision
from evaluators.drafts import replacing
from evaluators.errors import InputError
from evaluators.labels.ids import NO_PREDICTION
from evaluators.report.counts import ChosenSlice, Counts, read_counts
from evaluators.report.scored_file import as_marts, scored_name
from evaluators.report.sheet import FIRST_ROW, UNDEFINED, Sheet
from evaluators.scoring.evaluation import Evaluation
from evaluators.sql.schemas import Row

MOST_MATRIX_CLASSES = 100
MOST_CELLS = 1_000_000
# Formulas count rows from 1.
TOP = FIRST_ROW + 1
MISTAKE_SHADES = {0.2: "#eda672", 0.05: "#fbd9b5", 0: "#fff4e8"}
CLASS_HEADINGS = ("Class", "TP", "FP", "FN", "TN", "Support", "Precision", "Recall", "F1", "Averaged", "Weight")
# Each score's column on the Classes sheet, and its formula.
SCORES = {
    "precision": ("G", "{tp}/({tp}+{fp})"),
    "recall": ("H", "{tp}/({tp}+{fn})"),
    "f1": ("I", "2*{tp}/(2*{tp}+{fp}+{fn})"),
}


@dataclass(frozen=True)
class Sums:
    """Formulas over the Confusion sheet. The first three take a class's place, from 0."""

    hits: Callable[[int], str]
    true: Callable[[int], str]
    predicted: Callable[[int], str]
    total: str


def write_evaluation_workbook(result: Evaluation, path: Path) -> None:
    marts = as_marts(result)
    name = scored_name(marts)
    counts = read_counts(marts, name, ChosenSlice(period="day"))
    write_workbook(replace(counts, title=name), result.kernel.scheme.options.zero_division, path)


def write_workbook(counts: Counts, zero_division: ZeroDivision, path: Path) -> None:
    if len(counts.cells) > MOST_CELLS:
        raise InputError(f"{counts.title} has {len(counts.cells):,} confusion cells, more than a sheet can hold.")
    with replacing(path) as draft, draft.open("wb") as file, Workbook(file) as book:
        layout = _matrix if len(counts.classes) <= MOST_MATRIX_CLASSES else _long_table
        _classes(book, counts, layout(book, counts) if counts.cells else None)
        _averages(book, counts, zero_division)


def _matrix(book: Workbook, counts: Counts) -> Sums:
    sheet = Sheet(book, "Confusion", counts.title, "Change a count, and the Classes and Averages sheets follow.")
    labels = [row["label"] for row in counts.classes]
    columns = [*labels, *([None] if any(predicted is None for _, predicted in counts.cells) else [])]
    sheet.headings(["True ↓  Predicted →", *(label or NO_PREDICTION for label in columns)], width=8)
    for row, truth in enumerate(labels, FIRST_ROW):
        sheet.text(row, 0, truth)
        for column, predicted in enumerate(columns, 1):
            sheet.number(row, column, counts.cells.get((truth, predicted), 0), "hit" if truth == predicted else "input")
    right, bottom = xl_col_to_name(len(columns)), FIRST_ROW + len(labels)
    is_mistake = f"ROW()-{TOP}<>COLUMN()-2"
    for share, colour in MISTAKE_SHADES.items():
        condition = f"AND({is_mistake},B{TOP}>{share}*SUM($B{TOP}:${right}{TOP}))"
        sheet.shade_where(f"B{TOP}:{right}{bottom}", condition, colour)
    return Sums(
        hits=lambda place: f"Confusion!{xl_col_to_name(place + 1)}{TOP + place}",
        true=lambda place: f"SUM(Confusion!B{TOP + place}:{right}{TOP + place})",
        predicted=lambda place: "SUM(Confusion!{0}{1}:{0}{2})".format(xl_col_to_name(place + 1), TOP, bottom),
        total=f"SUM(Confusion!B{TOP}:{right}{bottom})",
    )


def _long_table(book: Workbook, counts: Counts) -> Sums:
    """Classes are matched by number, since SUMIFS ignores case and reads wildcards in text."""
    note = f"Over {MOST_MATRIX_CLASSES} classes, so one row per cell. Change a count, or add a row with its numbers."
    sheet = Sheet(book, "Confusion", counts.title, note)
    sheet.headings(["True", "Predicted", "Count", "True no.", "Predicted no."])
    sheet.grid.set_column(1, 1, 28)
    numbers = {row["label"]: number for number, row in enumerate(counts.classes, 1)} | {None: 0}
    cells = {(row["label"], row["label"]): 0.0 for row in counts.classes} | counts.cells
    for row, (truth, predicted) in enumerate(sorted(cells, key=lambda pair: [*map(numbers.get, pair)]), FIRST_ROW):
        sheet.text(row, 0, truth, "plain")
        sheet.text(row, 1, predicted or NO_PREDICTION, "plain")
        sheet.number(row, 2, cells[truth, predicted], "hit" if truth == predicted else "input")
        sheet.number(row, 3, numbers[truth], "plain")
        sheet.number(row, 4, numbers[predicted], "plain")
    bottom = FIRST_ROW + len(cells)
    sheet.grid.autofilter(f"A{FIRST_ROW}:E{bottom}")
    sheet.shade_where(f"C{TOP}:C{bottom}", f"AND($D{TOP}<>$E{TOP},$C{TOP}>0)", MISTAKE_SHADES[0.05])
    weights, true, predicted_as = (f"Confusion!${column}:${column}" for column in "CDE")
    return Sums(
        hits=lambda place: f"SUMIFS({weights},{true},{place + 1},{predicted_as},{place + 1})",
        true=lambda place: f"SUMIFS({weights},{true},{place + 1})",
        predicted=lambda place: f"SUMIFS({weights},{predicted_as},{place + 1})",
        total=f"SUM({weights})",
    )


def _classes(book: Workbook, counts: Counts, sums: Sums | None) -> None:
    source = "the Confusion sheet" if sums else "TP, FP and FN, which you can change. Label sets have no matrix"
    sheet = Sheet(book, "Classes", counts.title, f"Calculated from {source}.")
    sheet.headings(CLASS_HEADINGS)
    total = sum(counts.classes[0][count] for count in ("tp", "fp", "fn", "tn"))
    sheet.text(2, 0, "All rows")
    if sums:
        sheet.formula(2, 1, sums.total, total)
    else:
        sheet.number(2, 1, total)
    for place, scores in enumerate(counts.classes):
        row, line = FIRST_ROW + place, TOP + place
        tp, fp, fn = (f"{column}{line}" for column in "BCD")
        sheet.text(row, 0, scores["label"])
        if sums:
            sheet.formula(row, 1, sums.hits(place), scores["tp"])
            sheet.formula(row, 2, f"{sums.predicted(place)}-{tp}", scores["fp"])
            sheet.formula(row, 3, f"{sums.true(place)}-{tp}", scores["fn"])
        else:
            for column, count in enumerate(("tp", "fp", "fn"), 1):
                sheet.number(row, column, scores[count])
        sheet.formula(row, 4, f"$B$3-{tp}-{fp}-{fn}", scores["tn"])
        sheet.formula(row, 5, f"{tp}+{fn}", scores["support"])
        for column, (name, (_, formula)) in enumerate(SCORES.items(), 6):
            sheet.formula(row, column, _or_undefined(formula.format(tp=tp, fp=fp, fn=fn)), scores[name], "score")
        _write_averaged(sheet, row, scores, counts.averages.get("macro", {}).get("class_set"))
        sheet.formula(row, 10, f"J{line}*F{line}", scores["is_averaged"] * scores["support"])
    sheet.shade_scores(f"G{TOP}:I{FIRST_ROW + len(counts.classes)}")


def _write_averaged(sheet: Sheet, row: int, scores: Row, class_set: str | None) -> None:
    """1 for a class in the class set. It is a constant where counts do not decide it, as with rows of weight 0."""
    line, is_averaged = row + 1, int(scores["is_averaged"])
    if class_set == "observed" and is_averaged == (scores["support"] + scores["fp"] > 0):
        sheet.formula(row, 9, f"IF(F{line}+C{line}>0,1,0)", is_averaged)
    elif class_set == "true" and is_averaged == (scores["support"] > 0):
        sheet.formula(row, 9, f"IF(F{line}>0,1,0)", is_averaged)
    else:
        sheet.number(row, 9, is_averaged)


def _averages(book: Workbook, counts: Counts, zero_division: ZeroDivision) -> None:
    note = "Macro counts every class alike, micro every row alike, and weighted each class by its support."
    sheet = Sheet(book, "Averages", counts.title, note)
    sheet.headings(["Average", "Precision", "Recall", "F1"])
    setting_row = FIRST_ROW + 4
    sheet.text(setting_row, 0, f"A score of {UNDEFINED} counts as")
    if zero_division == "exclude":
        sheet.text(setting_row, 1, zero_division, "input")
    else:
        sheet.number(setting_row, 1, int(zero_division))
    stand_in = f"$B${setting_row + 1}"

    def of_classes(column: str) -> str:
        return f"Classes!${column}${TOP}:${column}${FIRST_ROW + len(counts.classes)}"

    def mean(scores: str, weights: str) -> str:
        defined, undefined = (f"SUMPRODUCT({weights},--{test}({scores}))" for test in ("ISNUMBER", "ISTEXT"))
        summed = f"SUMPRODUCT({weights},{scores})"
        return f"IF(ISNUMBER({stand_in}),({summed}+{stand_in}*{undefined})/SUM({weights}),{summed}/{defined})"

    averaged, support = of_classes("J"), of_classes("K")
    tp, fp, fn = (f"SUMPRODUCT({averaged},{of_classes(column)})" for column in "BCD")
    for column, (name, (scores, ratio)) in enumerate(SCORES.items(), 1):
        formulas = {
            "macro": _or_undefined(mean(of_classes(scores), averaged)),
            "micro": f'IFERROR({ratio.format(tp=tp, fp=fp, fn=fn)},IF(ISNUMBER({stand_in}),{stand_in},"{UNDEFINED}"))',
            # With no support to weigh by, it is the plain mean.
            "weighted": f"IFERROR({mean(of_classes(scores), support)},{xl_col_to_name(column)}{TOP})",
        }
        for row, (average, formula) in enumerate(formulas.items(), FIRST_ROW):
            sheet.text(row, 0, average)
            sheet.formula(row, column, formula, counts.averages.get(average, {}).get(name), "score")
    sheet.shade_scores(f"B{TOP}:D{TOP + 2}")


def _or_undefined(formula: str) -> str:
    return f'IFERROR({formula},"{UNDEFINED}")'
