"""Great Expectations judges the checks, on one frame per model with one row a day."""

import os
import re
import warnings
from collections.abc import Sequence
from datetime import date
from pathlib import Path
from types import ModuleType
from typing import Any

import pandas as pd

from evaluators.errors import WarehouseError
from evaluators.fingerprint import stored_name
from evaluators.quality.worker import Bound, Bounds, Failures


def load() -> ModuleType:
    os.environ["GX_ANALYTICS_ENABLED"] = "false"
    with warnings.catch_warnings(action="ignore"):  # it probes for other engines, which may have things to say
        import great_expectations
    return great_expectations


def judge(bounds: Bounds, site: Path | None) -> Failures:
    """The days on which each check fails. Data Docs for all the models are written to `site`, if there is one."""
    gx = load()
    from great_expectations.data_context.types.base import (
        DataContextConfig,
        InMemoryStoreBackendDefaults,
        ProgressBarsConfig,
    )

    pages = {
        "class_name": "SiteBuilder",
        "show_how_to_buttons": False,
        "store_backend": {"class_name": "TupleFilesystemStoreBackend", "base_directory": str(site)},
        "site_index_builder": {"class_name": "DefaultSiteIndexBuilder"},
    }
    config = DataContextConfig(
        store_backend_defaults=InMemoryStoreBackendDefaults(),
        analytics_enabled=False,
        progress_bars=ProgressBarsConfig(globally=False),
        data_docs_sites={"site": pages} if site else {},
    )
    context = gx.get_context(project_config=config, mode="ephemeral")
    source = context.data_sources.add_pandas("classwatch")
    failures = {name: _judge(gx, context, source, name, own) for name, own in bounds.items()}
    if site:
        context.build_data_docs()
    return failures


def _judge(gx: Any, context: Any, source: Any, model_name: str, checks: Sequence[Bound]) -> dict[str, set[date]]:
    frame = pd.DataFrame({check.name: pd.Series(check.values, dtype=float) for check in checks}).sort_index()
    frame = frame.set_axis([day.isoformat() for day in frame.index]).rename_axis("day").reset_index()
    name = _safe_name(model_name)
    # A range check passes on an empty frame, so the frame's own shape is checked as well.
    suite = [gx.expectations.ExpectTableRowCountToBeBetween(min_value=1)]
    suite += [gx.expectations.ExpectColumnValuesToNotBeNull(column="day")]
    suite += [
        gx.expectations.ExpectColumnValuesToBeBetween(
            column=check.name, max_value=check.limit, severity=check.severity, notes=f"By day: {check.measure}."
        )
        for check in checks
    ]
    definition = gx.ValidationDefinition(
        name=name,
        data=source.add_dataframe_asset(name).add_batch_definition_whole_dataframe(name),
        suite=context.suites.add(gx.ExpectationSuite(name=name, expectations=suite)),
    )
    outcome = context.validation_definitions.add(definition).run(
        batch_parameters={"dataframe": frame},
        result_format={"result_format": "COMPLETE", "unexpected_index_column_names": ["day"]},
        run_id=gx.RunIdentifier(run_name="nightly"),
    )
    by_column = {result.expectation_config.kwargs.get("column"): result for result in outcome.results}
    failures = {}
    for check in checks:
        result = by_column[check.name].result
        if "unexpected_count" not in result:
            raise WarehouseError(f"The check {check.name} could not run: {by_column[check.name].exception_info}")
        failures[check.name] = {date.fromisoformat(found["day"]) for found in result.get("unexpected_index_list", [])}
    return failures


def _safe_name(model_name: str) -> str:
    """The name goes into paths and pages that GX does not escape."""
    safe = re.sub(r"[^A-Za-z0-9_-]", "_", model_name)[:60]
    return safe if safe == model_name else f"{safe}_{stored_name(model_name)[:6]}"
