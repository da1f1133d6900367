"""Estimate the windows that have unlabelled rows. The others take their exact scores."""

from evaluators.fingerprint import fingerprint
from evaluators.sources.side_files import side_file_signature
from evaluators.state.marks import Memos
from evaluators.state.run import Run


def estimate(run: Run) -> None:
    run.each(_estimate)


def _estimate(run: Run, name: str) -> None:
    model, memos = run.project.models[name], Memos(run.engine, name)
    references = [side_file_signature(own.file, run.project.root) for own in model.dated_references[:1]]
    inputs = fingerprint(memos.get("scored from"), references, model.settings_of("checks"))
    if memos.get("scored from") and (memos.get("estimated from") != inputs or run.full_refresh):
        from evaluators.pipeline.estimated_windows import restate_estimates

        memos.set("estimated from", "")
        restate_estimates(run, name, references)
        memos.set("estimated from", inputs)
