"""Writing a file so that a reader sees the old one or the new one, and never a part."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from evaluators.errors import InputError


def keep_access(draft: Path, path: Path) -> None:
    """Give a draft the mode and group of what it replaces, so that nobody gains or loses the right to read it."""
    if path.exists():
        shutil.copymode(path, draft)
        with suppress(PermissionError, AttributeError):  # not a group of ours, or Windows
            os.chown(draft, -1, path.stat().st_gid)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A draft to write, which takes the place of `path` if all goes well."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(prefix=".draft-", dir=path.parent) as folder:
            draft = Path(folder) / "draft"
            yield draft
            keep_access(draft, path)
            os.replace(draft, path)
    except OSError as error:
        raise InputError(f"{path} cannot be written: {error.strerror or error}.") from None
