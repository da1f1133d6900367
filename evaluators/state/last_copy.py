"""Marts may be the last copy of days that have expired. A new or older warehouse must not overwrite them."""

import json
from collections.abc import Sequence

from evaluators.errors import listing
from evaluators.sql.schemas import Row
from evaluators.state.marks import Memos
from evaluators.warehouse.engines.base import Engine
from evaluators.warehouse.publish import Place

_TOKENS = "published as"


def refusal(engine: Engine, places: Sequence[Place], name: str, published_as: str) -> str | None:
    """Why the rows that the marts have under the name `published_as` may not give way to the model's."""
    own_tokens = json.loads(Memos(engine, name).get(_TOKENS) or "[]")
    for place in places:
        # Since this warehouse wrote them, it has dropped days only where it was told to.
        if place.token_of(published_as) in own_tokens or not (theirs := place.volume(published_as)):
            continue
        is_built = "fct_volume" in engine.tables()
        ours = _sizes(engine.rows(f"select * from fct_volume where {engine.of_model(name)}") if is_built else [])
        if lacking := sorted(day for (day, kind), size in _sizes(theirs).items() if size > ours.get((day, kind), 0)):
            return (
                f"The marts in {place.name} have rows of {listing(dict.fromkeys(lacking), 3)} that this warehouse "
                "lacks, and may be their last copy. Restore the warehouse from its latest backup, or move those marts "
                "away to start afresh."
            )
    return None


def note_tokens(engine: Engine, places: Sequence[Place], name: str, published_as: Sequence[str], token: str) -> None:
    """Before publishing: wherever a run is then killed, each place has one of these tokens."""
    held = {place.token_of(own) for place in places for own in published_as}
    Memos(engine, name).set(_TOKENS, json.dumps(sorted({token, *filter(None, held)})))


def _sizes(volumes: list[Row]) -> dict[tuple[str, str], int]:
    sizes = {}
    for row in volumes:
        sizes[str(row["day"]), "labelled"] = row["rows_evaluated"]
        sizes[str(row["day"]), "all"] = row["rows_evaluated"] + row["rows_unlabeled"]
    return sizes
