"""A first classwatch.yml, fitted to some logs."""

import glob
import json
import os
import re
from collections import Counter, defaultdict
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from jinja2 import StrictUndefined, Template

from evaluators.config.options import Options
from evaluators.errors import InputError
from evaluators.labels.misreadings import looks_like_list
from evaluators.sources.fields import header_keys
from evaluators.sources.files import FileReader
from evaluators.sources.formats import find_files
from evaluators.sources.table import USUAL_NAMES, Table, key
from evaluators.sql.workbench import connect

SAMPLE_ROWS = 10_000
MOST_SEGMENT_VALUES = 20
# A UUID or a hash, or digits such as a date's.
_NUMBER = r"((?<![a-zA-Z])[\da-fA-F]{8,}(-[\da-fA-F]{4,})*(?![a-zA-Z])|\d+)"
_VARYING = re.compile(rf"{_NUMBER}([-_.T]{_NUMBER})*")
_CLASS_PREFIX = re.compile(r"(y_?)?(pred_)?(prob[a-z]*|p|score)[_.]", re.IGNORECASE)
_SCORE_NAMES = {
    "probabilities": "probabilities|probs|probas|scores",
    "score": r"\w*(score|prob|proba|probability)|(prob|proba|probability|score)\w+",
    "confidence": r"\w*(confidence|conf)",
    "ranked_labels": r"ranked(labels)?|top(k|\d+)(labels)?",
}
_TEMPLATE = Path(__file__).with_name("starter.yml.j2")


def starter_settings(patterns: list[str], root: Path, encoding: str) -> str:
    """Files of one folder whose names differ only in their digits or ids are one model's day files."""
    groups: dict[str, dict[str, Path]] = defaultdict(dict)
    for pattern in patterns:
        if not (files := find_files(pattern, Path())):
            raise InputError(f"{pattern} does not exist, or matches no file.")
        for name, path in files.items():
            is_one_file = len(patterns) == 1 and Path(pattern).is_file()
            shared = glob.escape(name) if is_one_file else _VARYING.sub("*", glob.escape(name))
            groups[pattern if not Path(pattern).is_file() else _keep_folders(name, shared)][name] = path
    options, models = Options(encoding=encoding), dict[str, dict[str, object]]()
    with TemporaryDirectory() as scratch, closing(connect()) as connection:
        for pattern, files in groups.items():
            reader = FileReader(connection, files, options, header_keys(options), Path(scratch))
            with reader.errors():
                table = next((t for name in reversed(files) for t in reader.tables([name])), None)
                if table is None:
                    raise InputError(f"{pattern} is empty.")
                name = _model_name(pattern)
                name = f"{name}_{len(models) + 1}" if name in models else name
                models[name] = {"predictions": os.path.relpath(pattern, root), **_fit(table)}
    template: Template = Template(
        _TEMPLATE.read_text(encoding="utf-8"), undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    return (
        template.render(models=models, encoding=encoding, quote=lambda value: json.dumps(value, ensure_ascii=False))
        + "\n"
    )


def _keep_folders(name: str, shared: str) -> str:
    """Digits in a folder's name vary only where it is a date or a Hive-style partition."""
    steps = zip(Path(name).parts[:-1], Path(shared).parts[:-1], strict=True)
    folders = [wild if re.fullmatch(r"(.*=)?[\d-]+", own) else glob.escape(own) for own, wild in steps]
    return os.path.join(*folders, Path(shared).name)


def _model_name(pattern: str) -> str:
    words = [
        re.sub(r"\W+", "_", step.split(".")[0]).strip("_") for step in reversed(Path(pattern).parts) if "=" not in step
    ]
    generic = {"", "log", "logs", "data", "part", "day", "predictions", "preds"}
    return next((word for word in words if word.lower() not in generic and not word[0].isdigit()), "my_model")


def _score_roles(table: Table) -> dict[str, str]:
    """What the columns' names suggest. These roles are used only once the settings name them."""
    names = [column.name for column in table.columns]
    starts = Counter(start[0] for name in names if (start := _CLASS_PREFIX.match(name)))
    found = {
        role: name for role, usual in _SCORE_NAMES.items() for name in names[::-1] if re.fullmatch(usual, key(name))
    }
    if starts and max(starts.values()) > 1:
        found["probabilities"] = starts.most_common(1)[0][0]
    first = next((role for role in ("probabilities", "score", "confidence") if role in found), None)
    return {role: name for role, name in found.items() if role in (first, "ranked_labels")}


def _fit(table: Table) -> dict[str, object]:
    roles: dict[str, str | None] = {}
    unclear = []
    for role in [role for role in USUAL_NAMES if role != "labeled_at"]:
        try:
            column = table.usual(role)
        except InputError:
            column = None
            unclear.append(role)
        roles[role] = column.name if column else None
    sample = f"(select * from {table.sql} limit {SAMPLE_ROWS})"
    values = {
        column.name: [
            row["text"]
            for row in table.run(f"select distinct {table.text(column)} as text from {sample} where text is not null")
        ]
        for column in table.columns
        if column.name and column.kind in ("text", "list", "integer", "other")
    }
    others = {name: found for name, found in values.items() if name not in roles.values()}
    said = values.get(roles["predicted_label"] or "", [])
    scored = _score_roles(table)
    if scored.keys() & {"score", "probabilities"} and not roles["predicted_label"]:
        del roles["predicted_label"]
    return {
        "scored": scored,
        "needs_scores": "predicted_label" not in roles,
        "all_columns": [column.name for column in table.columns],
        "columns": {role: name for role, name in roles.items() if name and key(name) != key(role)},
        "missing": [
            role for role, name in roles.items() if not name and (role in unclear or role.startswith("predicted"))
        ],
        "has_truth": bool(roles["true_label"]),
        "is_multilabel": bool(said) and all(map(looks_like_list, filter(str.strip, said))),
        "segments": [name for name, found in others.items() if 1 < len(found) <= MOST_SEGMENT_VALUES],
    }
