"""What the optional steps share: each redoes a model's marts whole, and only when its inputs change."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from evaluators.sql.schemas import Row
from evaluators.state.marks import Memos
from evaluators.state.run import Run


@dataclass(frozen=True)
class Result:
    tables: dict[str, list[Row]] = field(default_factory=dict)
    findings: dict[str, str | None] = field(default_factory=dict)


@dataclass(frozen=True)
class Upkeep:
    """A step's memo, and the tables and data checks that are its own."""

    memo: str
    tables: Sequence[str]
    checks: Sequence[str]

    def refresh(self, run: Run, name: str, inputs: str, build: Callable[[], Result]) -> None:
        memos = Memos(run.engine, name)
        if memos.get(self.memo) != inputs or run.full_refresh:
            memos.set(self.memo, "")
            self._store(run, name, memos, build())
            memos.set(self.memo, inputs)

    def clear(self, run: Run, name: str, state: Sequence[str] = ()) -> None:
        """The model does not have the setting, or no longer has it."""
        memos = Memos(run.engine, name)
        if memos.get(self.memo) is not None:
            memos.set(self.memo, "")
            for table in state:
                run.engine.replace(table, run.engine.of_model(name))
            self._store(run, name, memos, Result())
            memos.drop(self.memo)

    def _store(self, run: Run, name: str, memos: Memos, result: Result) -> None:
        for table in self.tables:
            rows = [row | {"model_name": name} for row in result.tables.get(table, [])]
            run.engine.write(table, run.engine.of_model(name), rows)
        for check in self.checks:
            if check in result.findings:
                memos.report(check, result.findings[check])
            else:
                memos.withdraw(check)
