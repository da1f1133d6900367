"""An evaluation for the eye: in a terminal, or in a notebook."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from html import escape
from statistics import median
from typing import TextIO

from rich import box
from rich.console import Console, RenderableType
from rich.table import Table
from rich.text import Text

from evaluators.labels.ids import ALL
from evaluators.scoring.evaluation import Evaluation
from evaluators.spreadsheet_text import defused
from evaluators.sql.schemas import Row

CLASSES_SHOWN = 25
_ESTIMATES_SHOWN = 10
LOW_SUPPORT = "*"


def plain(text: object, style: str = "") -> Text:
    """Users' text, with no markup read from it and no control characters passed on."""
    return Text(re.sub(r"[\x00-\x1f\x7f-\x9f]", lambda found: repr(found[0])[1:-1], str(text)), style)


def decimal(value: float | None) -> str:
    return "-" if value is None else f"{value:.3f}"


def amount(value: float) -> str:
    return f"{value:,.0f}" if value == round(value) or value >= 1000 else f"{value:,.2f}"


def interval(row: Row) -> str:
    if row["f1_lower"] is None:
        return "-"
    return f"{row['f1_lower']:.3f}-{row['f1_upper']:.3f}" + (LOW_SUPPORT if row.get("is_low_support") else " ")


def table(headings: Sequence[str], rows: Sequence[Sequence[object]], text_columns: Sequence[int] = (0,)) -> Table:
    """Text folds onto further lines where the terminal is narrow. Numbers never do."""
    built = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False, collapse_padding=True)
    for place, heading in enumerate(headings):
        is_text = place in text_columns
        built.add_column(plain(heading), justify="left" if is_text else "right", no_wrap=not is_text, overflow="fold")
    for row in rows:
        built.add_row(*map(plain, row))
    return built


def sections(result: Evaluation, most_classes: int | None = CLASSES_SHOWN) -> Iterator[RenderableType]:
    if result.rows["evaluated"]:
        yield from _exact(result, most_classes)
    else:
        yield Text(_row_counts(result))
    if result.estimate_rows:
        yield from _estimated(result, min(most_classes, _ESTIMATES_SHOWN) if most_classes else None)
    for note in filter(None, [result.advice, *result.findings]):
        yield plain(note)


def _row_counts(result: Evaluation) -> str:
    return "Rows: " + ", ".join(f"{count:,} {kind}" for kind, count in result.rows.items() if count)


def _estimated(result: Evaluation, most_classes: int | None) -> Iterator[RenderableType]:
    lead, headings = result.estimate_rows[0], ["precision", "recall", "F1", "95% interval"]
    rows = [[average_name(row["average"], result.positive_label), *_scores(row)] for row in result.estimate_rows]
    for name, group in result.groups.items():
        rows += [[f"{lead['average']}, {result.by} {name}", *_scores(row)] for row in group.estimate_rows[:1]]
    yield table(["estimate for all rows", *headings], rows)
    classes = result.class_estimate_rows[:most_classes]
    yield table(["estimate by class, weakest first", *headings], [[row["label"], *_scores(row)] for row in classes])
    source = "the labelled rows" if lead["basis"] == "sample" else "the reference's rows"
    yield Text(f"The estimate takes each unlabelled row to be like its kind among {source}.")
    if lead["doubt"]:
        yield Text(lead["doubt"])


def _exact(result: Evaluation, most_classes: int | None) -> Iterator[RenderableType]:
    figures = {
        "Exact match" if result.is_multilabel else "Accuracy": result.accuracy,
        "balanced accuracy": result.balanced_accuracy,
        "MCC": result.mcc,
        "kappa": result.cohen_kappa,
    }
    shown = ", ".join(f"{name} {decimal(value)}" for name, value in figures.items() if value is not None)
    yield Text(f"{_row_counts(result)}\n{shown}")
    if result.probability_rows:
        yield Text(probability_line(result.probability))
    if result.groups:
        yield _groups(result)
    yield table(
        ["all groups" if result.groups else "average", "precision", "recall", "F1", "95% interval"],
        [[average_name(row["average"], result.positive_label), *_scores(row)] for row in result.average_rows],
    )
    classes = result.class_rows[:most_classes]
    yield table(
        ["class, weakest first", "precision", "recall", "F1", "95% interval", "support"],
        [[row["label"], *_scores(row), amount(row["support"])] for row in classes],
    )
    if rest := result.class_rows[len(classes) :]:
        scores = [row["f1"] for row in rest if row["f1"] is not None]
        spread = f": F1 {min(scores):.3f} to {max(scores):.3f}, median {median(scores):.3f}" if scores else ""
        yield Text(f"{len(rest):,} more classes{spread}. --all, --format csv or .classes has them.")
    if result.scored_class_rows[1:]:
        yield _scored_classes(result.scored_class_rows[:most_classes])
    if result.level_rows:
        yield _levels(result)
    if any(row["is_low_support"] for row in [*classes, *result.average_rows]):
        yield Text(f"{LOW_SUPPORT} rests on a class with under 10 true rows", "dim")


def average_name(average: str, positive_label: str | None) -> str:
    return f"binary ({positive_label})" if average == "binary" else average


def f1_title(average: str, positive_label: str | None) -> str:
    return f"F1 of {positive_label}" if average == "binary" else f"{average.replace('_', ' ').capitalize()} F1"


def estimate_line(title: str, row: Row) -> str:
    """From a week's row of fct_estimates. A figure that is in doubt gives way to the reason."""
    week = f"the 7 days to {row['period_end']}"
    if row["doubt"]:
        return f"No estimate for {week}. {row['doubt']}"
    return (
        f"{title} is estimated at {decimal(row['f1'])} ({decimal(row['f1_lower'])}-{decimal(row['f1_upper'])}) "
        f"for {week}, with {row['label_coverage']:.0%} of rows labelled."
    )


def probability_line(model: Row) -> str:
    """From the model's row of fct_probability_metrics."""
    names = {"roc_auc": "ROC-AUC", "average_precision": "average precision", "log_loss": "log loss", "brier": "Brier"}
    names |= {"ece": "calibration error", "top_k_accuracy": f"top-{model['top_k']} accuracy"}
    bounds = {
        n: f" ({model[f'{n}_lower']:.3f}-{model[f'{n}_upper']:.3f})" for n in list(names)[:2] if model[n] is not None
    }
    line = ", ".join(
        f"{own} {decimal(model[n])}{bounds.get(n, '')}" for n, own in names.items() if model[n] is not None
    )
    return line[:1].upper() + line[1:]


def _scored_classes(rows: list[Row]) -> Table:
    names = {"roc_auc": "ROC-AUC", "average_precision": "avg. precision", "log_loss": "log loss", "ece": "calibration"}
    names = {
        n: own for n, own in (names | {"top_k_accuracy": "in top k"}).items() if any(r[n] is not None for r in rows)
    }
    return table(
        ["class by its scores", *names.values()], [[r["label"], *(decimal(r[n]) for n in names)] for r in rows]
    )


def _scores(row: Row) -> list[str]:
    return [decimal(row["precision"]), decimal(row["recall"]), decimal(row["f1"]), interval(row)]


def _groups(result: Evaluation) -> Table:
    rows, lead = [], "binary" if result.positive_label else "macro"
    ranking = [] if result.probability.get("roc_auc") is None else ["ROC-AUC"]
    for name, group in result.groups.items():
        averages = {row["average"]: row for row in group.average_rows}
        scores = ["-"] * 4
        if lead in averages:
            f1 = [decimal(averages[average]["f1"]) for average in (lead, "micro", "weighted")]
            scores = [f1[0], interval(averages[lead]), *f1[1:]]
        weakest = [f"{row['label']} ({decimal(row['f1'])})" for row in group.class_rows[:1]]
        scores += [decimal(group.probability.get("roc_auc"))] if ranking else []
        rows.append([name, f"{group.rows['evaluated']:,}", *scores, "".join(weakest)])
    headings = [str(result.by), "rows", f"{lead} F1", "95% interval", "micro", "weighted", *ranking, "weakest class"]
    return table(headings, rows, text_columns=(0, len(headings) - 1))


def _levels(result: Evaluation) -> Table:
    """Each level's score, and the trail of weakest children from the weakest root down."""
    rows, parent = [], None
    for level in result.level_rows:
        children = [n for n in result.node_rows if (n["level"], n["parent"]) == (level["level"], parent)]
        weakest = children[0]
        parent = weakest["node"]
        scores = [f"{level['level_weight']:.2f}", decimal(level["f1"]), decimal(level["flat_macro_f1"])]
        rows.append([level["level"], *scores, f"{parent} ({decimal(weakest['f1'])})"])
    return table(["level", "weight", "F1", "flat F1", "weakest branch"], rows, text_columns=(0, 4))


def show(console: Console, parts: Iterator[RenderableType]) -> None:
    for place, part in enumerate(parts):
        console.print(*([""] if place else []), part, sep="\n")


def as_text(parts: Iterator[RenderableType]) -> str:
    output = io.StringIO()
    show(Console(file=output, width=100, force_jupyter=False, color_system=None), parts)
    return output.getvalue()


def as_html(result: Evaluation) -> str:
    scores = ["precision", "recall", "f1", "f1_lower", "f1_upper"]
    frames = {"Averages": result.averages[scores]} if result.average_rows else {}
    frames |= {f"{result.by} = {name}": g.averages[scores] for name, g in result.groups.items() if g.average_rows}
    if result.class_rows:
        weakest = result.classes[[*scores, "support"]].head(CLASSES_SHOWN)
        frames[f"Weakest {len(weakest)} of {len(result.class_rows):,} classes"] = weakest
    frames |= {"Estimated for all rows": result.estimates[scores]} if result.estimate_rows else {}
    notes = [f"{result.rows['evaluated']:,} rows evaluated; accuracy {decimal(result.accuracy)}.", result.advice]
    notes += [probability_line(result.probability)] if result.probability_rows else []
    return "".join(f"<p>{escape(note)}</p>" for note in [*notes, *result.findings] if note) + "".join(
        f"<h4>{escape(title)}</h4>{frame.to_html(float_format=decimal, na_rep='-')}" for title, frame in frames.items()
    )


def write_csv(result: Evaluation, out: TextIO) -> None:
    """One table of averages and classes, for all rows and then for each group."""
    columns = ["precision", "recall", "f1", "f1_lower", "f1_upper", "support", "tp", "fp", "fn", "tn", "specificity"]
    scored = ["roc_auc", "average_precision", "log_loss", "brier", "ece", "top_k_accuracy"]
    columns += scored if result.probability_rows else []
    writer = csv.writer(out, lineterminator="\n")
    writer.writerow(map(defused, [*([result.by] if result.groups else []), "kind", "label", *columns]))
    for part in [result, *result.groups.values()]:
        for kind, key, rows in (
            ("average", "average", part.average_rows),
            ("class", "label", part.class_rows),
            ("estimated average", "average", part.estimate_rows),
            ("estimated class", "label", part.class_estimate_rows),
        ):
            for row in rows:
                is_model = kind == "average" and row[key] == ("binary" if part.positive_label else "macro")
                own = part.probability_rows.get(row[key] if kind == "class" else ALL if is_model else "", {})
                row = {name: own.get(name) for name in scored} | row
                values = [*([part.group] if result.groups else []), kind, row[key], *map(row.get, columns)]
                writer.writerow(map(defused, values))
