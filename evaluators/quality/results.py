"""From checks to the rows of fct_data_quality, and to Data Docs."""

import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path

from evaluators.drafts import keep_access
from evaluators.quality.checks import Check
from evaluators.quality.worker import Bound, judge
from evaluators.sql.schemas import Row


def validate(checks: Mapping[str, Sequence[Check]], docs: Path | None, scratch: Path) -> dict[str, list[Row]]:
    """Each model's rows. Data Docs for all of them replace those in `docs`, if they are wanted."""
    bounds = {
        name: [
            Bound(check.name, check.measure, check.values, check.limit, check.severity) for check in own if check.values
        ]
        for name, own in checks.items()
    }
    site = scratch / "data_docs"
    failures = judge(bounds, docs and site)
    if docs:
        keep_access(site, docs)
        shutil.rmtree(docs, ignore_errors=True)
        docs.parent.mkdir(parents=True, exist_ok=True)
        shutil.move(site, docs)
    return {
        name: [
            {
                "model_name": name,
                "day": day,
                "check_name": check.name,
                "severity": check.severity,
                "passed": (passed := day not in failures[name][check.name]),
                "message": f"Within bounds: {check.measure} {value:.3g}." if passed else check.complaint(day),
            }
            for check in own
            for day, value in check.values.items()
        ]
        for name, own in checks.items()
    }
