"""The tutorial's commands print what it shows. UPDATE=1 writes their output into the page."""

import os
import re
import shlex
import subprocess
import sys

import pytest

from tests.support import ROOT, classwatch

PAGE = ROOT / "docs/tutorial.md"


@pytest.mark.full
def test_the_tutorial(tmp_path):
    def output(command):
        program, *arguments = shlex.split(command)
        if program == "python":
            done = subprocess.run([sys.executable, *arguments], cwd=tmp_path, capture_output=True, text=True)
        else:
            done = classwatch(*arguments, cwd=tmp_path)
        assert done.returncode == 0, done.stderr
        lines = done.stdout.replace(str(tmp_path), "...").rstrip().splitlines()
        return "".join(f"{line.rstrip()}\n" for line in [f"$ {command}", *lines])

    def follow(block):
        """A block is a file, named in its first line, or a session."""
        kind, text = block.groups()
        if kind != "console":
            (tmp_path / text.split()[1]).write_text(text)
            return block[0]
        session = "".join(map(output, re.findall(r"^\$ (.*)", text, re.MULTILINE)))
        return f"```console\n{session}```\n"

    page = PAGE.read_text(encoding="utf-8")
    followed = re.sub(r"```(\w+)\n(.*?)```\n", follow, page, flags=re.DOTALL)
    if os.environ.get("UPDATE"):
        PAGE.write_text(followed, encoding="utf-8")
    assert followed == page
