"""The weekly digest: each model's last week, as Markdown that also reads well as plain text."""

import re
from collections.abc import Collection, Iterator

import duckdb

from evaluators.labels.ids import NO_PREDICTION
from evaluators.report.contents import ModelContents, View, read_contents
from evaluators.report.wording import (
    STATES,
    cause,
    counted,
    message_parts,
    metric_title,
    percent,
    signed,
    where,
)
from evaluators.scoring.display import decimal, estimate_line, f1_title, probability_line
from evaluators.sql.schemas import Row

ITEMS_SHOWN = 5
# A smaller gap between a class's shares in training and live is not worth a line.
NOTABLE_GAP = 0.01


def weekly_digest(marts_connection: duckdb.DuckDBPyConnection, model_names: Collection[str] | None = None) -> str:
    """Of the named models, or of all. A model that has published nothing yet says so."""
    models = read_contents(marts_connection, ["7d"])
    blocks = ["# classwatch: the week"]
    for model in models:
        if not model_names or model.name in model_names:
            blocks += _model(model)
    for name in sorted(set(model_names or []) - {model.name for model in models}):
        blocks += [f"## {_code(name)}", "Nothing has been published yet."]
    return "\n\n".join(blocks) + "\n"


def _model(model: ModelContents) -> Iterator[str]:
    yield f"## {_code(model.name)}: {STATES[model.facts['state']]}"
    week = model.headline
    if week is None:
        yield from _incidents(model)
        return
    if model.facts["state"] == "blocked":
        yield "The figures here are its last good ones."
    if model.facts["advice"] and not model.facts["headline_day"]:
        yield _prose(model.facts["advice"])
    elif not model.leads_with_estimate:
        yield _headline(week, model.facts["positive_label"])
    if week.estimate:
        positive = model.facts["positive_label"]
        yield estimate_line(f1_title(week.estimate["average"], positive and _code(positive)), week.estimate)
    lists = {
        "Open incidents": _incidents(model),
        "Worst confusions": _confusions(week),
        "Train against live": _shares(week),
        "Classes with no name yet": _discovered(model, week),
        "What the weakest scores rest on": _explainability(model),
        "Features that moved between versions": _feature_moves(model),
        "Scores against business figures": _kpis(model),
        "Data checks": (_prose(check["message"]) for check in model.failing_checks),
    }
    for title, lines in lists.items():
        if items := "\n".join(f"- {line}" for line in lines):
            yield f"### {title}\n\n{items}"


def _headline(week: View, positive: str | None) -> str:
    card = week.scorecard
    opening = f"7 days to {week.key['period_end']}: {counted(card['rows_evaluated'] + card['rows_unlabeled'], 'row')}"
    if not week.sections["averages"]:
        return f"{opening}, none labelled yet."
    lines = [f"{opening}, {percent(card['label_coverage'])} labelled.", ""]
    for row in week.sections["averages"]:
        change = "" if row["change"] is None else f" ({signed(row['change'])} on the week)"
        lines.append(f"- {f1_title(row['average'], positive and _code(positive))} {decimal(row['f1'])}{change}")
    lines += [f"- {probability_line(row)}" for row in week.sections["probability"][:1]]
    if card["weakest_class"] is not None:
        lines.append(f"- Weakest class: {_code(card['weakest_class'])}, F1 {decimal(card['weakest_f1'])}")
    return "\n".join(lines)


def _incidents(model: ModelContents) -> Iterator[str]:
    for row in model.open_incidents[:ITEMS_SHOWN]:
        place = f" in {_prose(where(row))}" if where(row) else ""
        yield (f"{STATES[row['severity']]} since {row['opened_on']}{place}. {cause(row)}. {_prose(row['message'])}")
    if rest := model.open_incidents[ITEMS_SHOWN:]:
        yield f"{len(rest)} more: the report has them."


def _confusions(week: View) -> Iterator[str]:
    for row in [cell for cell in week.sections["confusion"] if cell["is_mistake"]][:ITEMS_SHOWN]:
        predicted = NO_PREDICTION if row["predicted_label"] is None else _code(row["predicted_label"])
        rows = counted(row["row_count"], "row")
        yield f"{_code(row['true_label'])} taken for {predicted}: {percent(row['share'])} of the class, {rows}"


def _shares(week: View) -> Iterator[str]:
    """Of true labels, or of predicted ones until there are any."""
    if not week.sections["drift"]:
        return
    drift = max(week.sections["drift"], key=lambda row: row["side"] == "true")
    yield f"Jensen-Shannon distance of the {drift['side']} labels from the reference: {decimal(drift['js_distance'])}"
    for row in [share for share in week.sections["shares"] if share["side"] == drift["side"]][:ITEMS_SHOWN]:
        if abs(row["live_share"] - row["reference_share"]) >= NOTABLE_GAP:
            trained, live = percent(row["reference_share"]), percent(row["live_share"])
            yield f"{_code(row['label'])}: {trained} in training, {live} live"


def _discovered(model: ModelContents, week: View) -> Iterator[str]:
    for row in model.sections["discovered"]:
        if row["closed_on"] is None:
            examples = ", ".join(map(_code, (row["example_ids"] or [])[:ITEMS_SHOWN]))
            found = f"{_code(row['label'])}, found on {row['discovered_on']}, is {percent(row['share'])} of the sample."
            yield f"{found} Ids to label: {examples}" if examples else found
        elif (week.key["period_end"] - row["closed_on"]).days < week.key["day_count"]:
            became = "" if row["became"] is None else f", as {_code(row['became'])}"
            yield f"{_code(row['label'])} closed on {row['closed_on']}: {row['status']}{became}"


def _explainability(model: ModelContents) -> Iterator[str]:
    for row in model.sections["explainability"][:ITEMS_SHOWN]:
        scores = f"F1 {decimal(row['f1'])} over 28 days, explainability {decimal(row['explainability'])}"
        features = ", ".join(map(_code, row["top_features"] or []))
        doubt = "" if row["is_trusted"] else " (assumed)" if row["basis"] == "assumed" else " (too low to trust)"
        yield f"{_code(row['label'])}: {scores}{doubt}" + (f"; top features {features}" if features else "")


def _feature_moves(model: ModelContents) -> Iterator[str]:
    for row in model.sections["feature_moves"][:ITEMS_SHOWN]:
        before = f"{percent(row['previous_share'])} in {_code(row['previous_version'])}"
        after = f"{percent(row['share'])} in {_code(row['model_version'])}"
        yield f"{_code(row['label'])}: {_code(row['feature'])} went from {before} to {after}"


def _kpis(model: ModelContents) -> Iterator[str]:
    pairs = model.sections["kpis"]
    # The scores move together, so each figure's strongest link stands for its others.
    linked: dict[str, Row] = {}
    for row in pairs:
        if row["is_linked"]:
            linked.setdefault(row["kpi"], row)
    for row in list(linked.values())[:ITEMS_SHOWN]:
        bounds = f"{signed(row['correlation_lower'])} to {signed(row['correlation_upper'])}"
        yield (
            f"{_code(row['kpi'])} is linked most to {metric_title(row['metric'])}: "
            f"correlation {signed(row['correlation'])} ({bounds}) over {counted(row['days'], 'day')}"
        )
    if pairs and not linked:
        is_tested = any(row["correlation"] is not None for row in pairs)
        yield "No figure shows a link to a score." if is_tested else "There are too few changing days to tell yet."


def _one_line(text: str) -> str:
    return re.sub(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]", " ", text)


def _code(label: str) -> str:
    """A code span, whose fence is longer than any run of backticks inside."""
    fence = "`" * (1 + max(map(len, re.findall(r"`+", label)), default=0))
    padding = " " if len(fence) > 1 else ""
    return f"{fence}{padding}{_one_line(label)}{padding}{fence}"


def _prose(message: str) -> str:
    """An underscore inside a word means nothing to Markdown, and is left as it is."""
    special = r"[\\`*\[\]<>&~|]|(?<![^\W_])_|_(?![^\W_])|^[#+-]"
    pieces = [
        _code(text) if is_label else re.sub(special, r"\\\g<0>", _one_line(text)) or " "
        for text, is_label in message_parts(message)
    ]
    # Two spans that touched would merge their fences, hence the space for empty text.
    return "".join(pieces).strip()
