"""Where the files that ship beside the code are."""

from pathlib import Path

PACKAGE = Path(__file__).parent
# A checkout has dbt_project/ next door, and a wheel carries it inside the package.
_IS_CHECKOUT = not (PACKAGE / "dbt_project").is_dir()
DBT_PROJECT = (PACKAGE.parent if _IS_CHECKOUT else PACKAGE) / "dbt_project"
