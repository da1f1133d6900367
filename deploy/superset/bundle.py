"""Pack the dashboard as the ZIP file that Superset imports.

CLASSWATCH_MARTS_URI is the SQLAlchemy URI of the database that holds the marts. Any password in it goes into the file.
"""

import argparse
import os
from pathlib import Path
from zipfile import ZipFile

import yaml

DASHBOARD = Path(__file__).with_name("dashboard")


def bundle(target: Path, uri: str | None, schema: str) -> None:
    with ZipFile(target, "w") as archive:
        for path in sorted(DASHBOARD.rglob("*.yaml")):
            asset = yaml.safe_load(path.read_text(encoding="utf-8"))
            if path.parent.name == "databases" and uri:
                asset["sqlalchemy_uri"] = uri
            if path.parent.name == "datasets":
                asset["schema"] = schema
            archive.writestr(path.relative_to(DASHBOARD.parent).as_posix(), yaml.safe_dump(asset, sort_keys=False))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("target", type=Path, help="the ZIP file to write")
    parser.add_argument("--schema", default="classwatch", help="the settings' warehouse.schema")
    arguments = parser.parse_args()
    bundle(arguments.target, os.environ.get("CLASSWATCH_MARTS_URI"), arguments.schema)
