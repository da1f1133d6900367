"""Spark on one machine, on loopback, with its tables and metastore in the project."""

import os
from contextlib import suppress
from pathlib import Path
from typing import Any

from py4j.protocol import Py4JJavaError

from evaluators.errors import WarehouseError

HOME_SETTINGS = ("spark.sql.warehouse.dir", "spark.hadoop.javax.jdo.option.ConnectionURL")
# Where a Hive metastore keeps paths.
_PATHS = {"DBS": "DB_LOCATION_URI", "SDS": "LOCATION", "SERDE_PARAMS": "PARAM_VALUE"}


def local_settings(folder: Path) -> dict[str, str]:
    return {
        "spark.master": "local[*]",
        "spark.driver.host": "127.0.0.1",
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.driver.memory": "2g",
        "spark.ui.enabled": "false",
        "spark.sql.shuffle.partitions": str(os.cpu_count()),
        HOME_SETTINGS[0]: str(folder / "tables"),
        HOME_SETTINGS[1]: f"{_metastore(folder)};create=true",
        "spark.driver.extraJavaOptions": f'"-Dderby.stream.error.file={folder / "derby.log"}"',
    }


def bring_home(spark: Any, folder: Path) -> None:
    """The metastore holds absolute paths, so that of a copied project points at the original's files.

    Spark cannot move a schema, so the paths are corrected in the metastore itself, before Spark opens it.
    """
    home, note = f"file:{folder / 'tables'}", folder / "home"
    if spark.sparkContext.getConf().get(HOME_SETTINGS[1]) != local_settings(folder)[HOME_SETTINGS[1]]:
        raise WarehouseError("This process has a Spark session for another folder. Run classwatch in a new one.")
    if (folder / "metastore").exists() and not (note.exists() and note.read_bytes() == os.fsencode(home)):
        drivers = spark._jvm.java.sql.DriverManager
        metastore = drivers.getConnection(_metastore(folder))
        metastore.setAutoCommit(False)
        found = metastore.createStatement().executeQuery("select DB_LOCATION_URI from DBS where NAME = 'default'")
        old = found.getString(1) if found.next() else home
        for table, column in _PATHS.items() if old != home else ():
            path = f"cast({column} as varchar(4000))"
            moving = metastore.prepareStatement(
                f"update {table} set {column} = cast(? as varchar(4000)) || substr({path}, ?) "
                f"where locate(cast(? as varchar(4000)), {path} || '/') = 1"
            )
            moving.setString(1, home)
            moving.setInt(2, len(old.encode("utf-16-le")) // 2 + 1)  # Java counts in UTF-16 units
            moving.setString(3, f"{old}/")
            moving.executeUpdate()
        metastore.commit()
        metastore.close()
        with suppress(Py4JJavaError):  # which is how Derby says that it has shut down
            drivers.getConnection(f"{_metastore(folder)};shutdown=true")
    note.write_bytes(os.fsencode(home))


def _metastore(folder: Path) -> str:
    return f"jdbc:derby:;databaseName={folder / 'metastore'}"
