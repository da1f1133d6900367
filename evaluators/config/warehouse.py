"""Where the cells and marts are built and kept."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from evaluators.errors import InputError


@dataclass(frozen=True, kw_only=True)
class Warehouse:
    engine: Literal["duckdb", "postgres", "spark"] = "duckdb"
    path: Path = Path("warehouse.duckdb")
    memory_limit: str | None = None

    # On a server the marts are in `schema`, and classwatch's own tables in `schema`_work.
    schema: str = "classwatch"
    host: str | None = None
    port: int | None = None
    database: str | None = None
    user: str | None = None
    password_env: str | None = None
    sslmode: str | None = None
    spark: dict[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if not (self.schema.isidentifier() and self.schema.isascii() and self.schema.islower()):
            raise InputError("schema takes a plain lower-case name, such as classwatch")
        if self.password_env and not self.password_env.isidentifier():
            raise InputError("password_env takes the name of an environment variable, not the password")
        if self.engine == "postgres" and not (self.database and self.user):
            raise InputError("engine: postgres needs `database` and `user`")
        if self.engine != "postgres" and (self.host or self.database or self.user):
            raise InputError("host, database and user are for engine: postgres")
        if self.engine != "spark" and self.spark:
            raise InputError("`spark` is for engine: spark")
