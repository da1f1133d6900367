"""The weekly digest: written beside the marts, and sent to each channel once a week."""

from datetime import timedelta

from evaluators.alerts.notification import send
from evaluators.config.project import Project
from evaluators.drafts import replacing
from evaluators.errors import WarehouseError
from evaluators.report.digest import weekly_digest
from evaluators.state.marks import Memos
from evaluators.state.run import Run
from evaluators.warehouse.publish import open_marts


def write_digest(project: Project) -> str:
    text = _digest(project)
    with replacing(project.output_folder / "digest.md") as draft:
        draft.write_text(text, encoding="utf-8")
    return text


def send_digest(session: Run) -> list[str]:
    """Send it to the channels that have not had this week's, and name them. A week starts on Monday."""
    monday = str(session.today - timedelta(session.today.weekday()))
    memos = Memos(session.engine, model_name="")  # the digest is no one model's
    sent, failures = [], []
    for channel in session.project.notify:
        memo = f"digest week {channel.url_env} {channel.models}"
        if memos.get(memo) == monday:
            continue
        # Until all of a channel's URLs have been reached, the week is followed by the keys of those that were.
        week, _, keys = (memos.get(memo) or "").partition("#")
        reached = set(keys.split()) if week == monday else set()
        text = _digest(session.project, channel.models)
        if failure := send(channel, "classwatch: the weekly digest", text, "info", reached):
            memos.set(memo, f"{monday}#{' '.join(sorted(reached))}")
            failures.append(failure)
        else:
            memos.set(memo, monday)
            sent.append(channel.url_env)
    if failures:
        raise WarehouseError(f"The digest was not sent, as {', and '.join(failures)}. Sending again tries only that.")
    return sent


def _digest(project: Project, models: list[str] | None = None) -> str:
    with open_marts(project.marts_path) as marts:
        return weekly_digest(marts, models or list(project.models))
