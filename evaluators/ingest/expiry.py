"""Whether a day follows the source or keeps its counts. docs/nightly.md gives the rules.

Each day is held against what its counts were made from, so the verdict does not depend on what runs came between.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Sequence
from datetime import date

from evaluators.ingest.history import NOTHING, Day, Extent, Fault, History, extents
from evaluators.sources.parts import DAY_FILE_DAYS, PartDay

# So few rows beside so many are strays: a late row or a wrong clock, which says nothing about the rest.
STRAY_SHARE = 0.05
# Given a day and what the source holds of it: how many of those rows are none that were counted.
NewRows = Callable[[Day, Extent], int]


def settle(
    history: History, parts: Sequence[PartDay], in_ledger: Collection[date], accepted: Collection[date], new: NewRows
) -> set[date]:
    """Bring each day's state up to date with the source, and give the days that are to be counted from it."""
    source, spans = extents(parts), Counter(part.part for part in parts if part.day)
    set_aside = {part.part for part in parts if part.problem}
    last_days = {part.part: part.day for part in sorted(parts, key=lambda part: part.day or date.min)}
    tables = {part.part for part in parts if part.signature is None}
    # The most rows on any earlier day, in each part and in all of them.
    older: Counter[str] = Counter()
    older_in_all, following = 0, set()
    for when in sorted(history.days.keys() | source.keys()):
        day, now = history.days.setdefault(when, Day(when)), source.get(when, NOTHING)
        then, was_live = day.counted_from, day.state == "live"
        is_as_before = (day.source_rows, day.source_checksum) == (now.rows, str(now.checksum))
        day.fewest_rows = now.rows if was_live else min(day.fewest_rows, now.rows)
        day.source_rows, day.source_checksum = now.rows, str(now.checksum)
        # In a day file, only the whole source's earliest day can be rolling off.
        is_rolling = now.rows < then.rows and any(
            (part in tables or last_days[part] != when)
            and (older[part] if spans[part] > DAY_FILE_DAYS else older_in_all) <= STRAY_SHARE * then.rows
            for part, piece in now.pieces.items()
            if part not in then.pieces or piece.rows < then.pieces[part].rows
        )
        older_in_all = max(older_in_all, now.rows)
        for part, piece in now.pieces.items():
            older[part] = max(older[part], piece.rows)
        is_waiting = set_aside & then.parts and when not in accepted  # for a file to be mended or removed
        if is_waiting or (is_as_before and not was_live):
            continue
        if _has_expired(day, now, is_rolling, new):
            if was_live:
                history.expire(day, when in in_ledger)
        elif 2 * now.rows < then.rows and when not in accepted:
            cause = f"it was rewritten with {now.rows:,} of its {then.rows:,} rows, and keeps its last good scores."
            day.state = "live"
            day.hold(Fault("loss", f"{cause} Mend the log, or add accept_days: [{when}]."), now.rows)
        else:
            day.state = "live"
            following.add(when)
    return following


def _has_expired(day: Day, now: Extent, is_rolling: bool, new: NewRows) -> bool:
    """Rows are missing, and nothing has been written in their place."""
    then = day.counted_from
    missing = then.rows - now.rows
    if not now.rows or missing <= 0:
        return not now.rows
    if now.pieces.items() <= then.pieces.items():
        return True
    held = {part: piece.rows for part, piece in then.pieces.items()}
    gone = sum(rows for part, rows in held.items() if part not in now.pieces)
    arrived = sum(max(piece.rows - held.get(part, 0), 0) for part, piece in now.pieces.items())
    is_replaced = not gone or arrived > STRAY_SHARE * gone
    if day.state != "live":  # most of what had expired must be back, and not just the same files
        is_replaced = is_replaced and now.rows - day.fewest_rows >= missing
    # Names and sizes cannot show a change within the rows that are left.
    return (is_rolling or not is_replaced) and new(day, now) <= STRAY_SHARE * missing


def moved_pieces(before: Sequence[PartDay], after: Sequence[PartDay]) -> set[tuple[str, date]]:
    """The shares of days that were not lost, but were in the wrong place.

    Either an unchanged file is now read otherwise, or a day file was written again with its strays' clocks mended.
    """
    old, new = _sizes(before), _sizes(after)
    then, now = ({part.part: part.signature for part in parts} for parts in (before, after))
    undated = Counter({part.part: part.row_count for part in before if not part.day})
    moved = set()
    for part in old.keys() & new.keys():
        was, sizes = old[part], new[part]
        if then[part] and then[part] == now[part]:
            moved |= {(part, day) for day, rows in was.items() if rows != sizes.get(day)}
        elif then[part] and len(sizes) <= DAY_FILE_DAYS and _main_day(was) == _main_day(sizes):
            strays = {day: rows for day, rows in was.items() if rows <= STRAY_SHARE * was.total() and day not in sizes}
            # Its other days have gained those rows and no more. A rolling file that drops a quiet day has not.
            gained = sizes.total() - (was.total() - sum(strays.values()))
            if sizes.keys() <= was.keys() and 0 < gained <= sum(strays.values()) + undated[part]:
                moved |= {(part, day) for day in strays}
    return moved


def unplace(history: History, moved: Collection[tuple[str, date]], source: Collection[date]) -> None:
    """Take moved pieces out of what live days were counted from, so that their going is no loss."""
    for when in {day for _, day in moved}.intersection(history.in_state("live")):
        day = history.days[when]
        kept = {part: piece for part, piece in day.counted_from.pieces.items() if (part, when) not in moved}
        day.counted_from = Extent(kept)
        if not kept and when not in source:
            del history.days[when]


def gaps(history: History) -> list[date]:
    """The expired days that retention does not explain, since older days are still whole."""
    found, older = [], 0
    for _, day in sorted(history.days.items()):
        if day.state == "live":
            older = max(older, day.source_rows)
        elif older > STRAY_SHARE * day.rows_read:
            found.append(day.day)
    return found


def _sizes(parts: Sequence[PartDay]) -> dict[str, Counter[date]]:
    sizes: dict[str, Counter[date]] = defaultdict(Counter)
    for part in parts:
        if part.day:
            sizes[part.part][part.day] = part.row_count
    return sizes


def _main_day(sizes: Counter[date]) -> date:
    return max(sizes, key=lambda day: (sizes[day], day))
