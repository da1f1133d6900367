"""Optional step. Search each new week for classes that have no name."""

from evaluators.discovery.register import register_classes
from evaluators.state.run import Run


def discover(run: Run) -> None:
    run.each(register_classes)
