"""`classwatch compare`: two versions by their labels, and by their scores where they log any."""

import logging
from dataclasses import replace
from datetime import date

from evaluators.alerts.versions import compare_labels, labeled_days, shared_days, stored_cells
from evaluators.commands.compare_rankings import ranking_difference
from evaluators.errors import InputError, listing
from evaluators.metrics.comparison import VersionComparison
from evaluators.state.run import Run

logger = logging.getLogger("classwatch")


def compare_versions(run: Run, name: str, a: str, b: str, first: date | None, last: date | None) -> VersionComparison:
    model, days = run.project.models[name], _days(run, name, a, b, first, last)
    stored = run.engine.rows(stored_cells(run, name, (a, b), days))
    found = compare_labels(run, name, (a, b), days, stored, may_pair=True)
    if model.score_role in ("score", "probabilities") or (model.score_role and model.positive):
        return replace(found, roc_auc=ranking_difference(run, name, (a, b), days, found.is_paired))
    return found


def _days(run: Run, name: str, a: str, b: str, first: date | None, last: date | None) -> list[date]:
    versions, own = labeled_days(run, name), []
    if a == b:
        raise InputError("Name two different versions.")
    for version in (a, b):
        if version not in versions:
            advice = "Run `classwatch run` on a log with a model_version column."
            known = f"It has {listing(sorted(versions))}." if versions else advice
            raise InputError(f"{name} has no version '{version}'. {known}")
        own.append({day for day in versions[version] if (first or day) <= day <= (last or day)})
        if not own[-1]:
            raise InputError(
                f"Version '{version}' of {name} has no labelled rows{' on those days' if first or last else ''}."
            )
    if not own[0] & own[1]:
        logger.warning("The versions share no day, so a change in the data can pass for a change in the model.")
    return shared_days(own[0], own[1], is_whole=bool(first))
