"""The weekly digest, without Airflow."""

from typing import Annotated

import typer

from evaluators.cli.terminal import DEFAULT_CONFIG, Config, complain
from evaluators.errors import InputError


def digest(
    config: Config = DEFAULT_CONFIG,
    send: Annotated[bool, typer.Option("--send", help="Send it to each channel that has not had this week's.")] = False,
) -> None:
    """Print the week's digest from the published marts, and write it to digest.md."""
    from evaluators.commands.digest import send_digest, write_digest
    from evaluators.config.load import load_project
    from evaluators.state.run import open_session

    project = load_project(config)
    if send and not project.notify:
        raise InputError(f"{config} has no channel to send to. Add one under `notify`.")
    print(write_digest(project))
    if send:
        with open_session(project) as session:
            sent = send_digest(session)
        complain(f"Sent to {', '.join(sent)}." if sent else "Every channel has had this week's digest.")
