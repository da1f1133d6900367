"""Which classes and which slice stand out beyond chance, on the days that a signal compares."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr, ndtri

from evaluators.alerts.rules.signals import FALSE_ALARM_RATE, Signal
from evaluators.stats.class_days import ClassDays, Kind
from evaluators.stats.significance import Flags, Floats, Ints, Tally, divide, effective_rows, rate

THIN_ROWS = 10
RECALL_FALL = 0.05
SHARE_MOVE = 0.15
# A fall of this much in all recalls together is one, even where no single class shows it.
BROAD_FALL = 0.01
BEYOND_CHANCE = 3.0
_MOST_SHIFTS = 4


class Hotspot(NamedTuple):
    series: int
    # Nothing to speak of has changed outside it.
    is_confined: bool


@dataclass(frozen=True)
class Suspects:
    """`known` are the rules and labels of other incidents, whose changes may still show in these days."""

    lead: Signal
    signals: Sequence[Signal]
    known: Collection[tuple[str, str | None]] = ()

    @property
    def history(self) -> ClassDays:
        return self.lead.timeline.history

    @property
    def side(self) -> Kind:
        return "predicted" if self.lead.gauge.kind == "predicted" else "true"

    def _is_known(self, rule: str) -> Flags:
        own = {signal.topic[:2] for signal in self.signals}
        return np.array([(rule, label) in self.known and (rule, label) not in own for label in self.history.labels])

    @cached_property
    def _columns(self) -> Ints:
        """Those of all rows, and of the lead's slice."""
        return np.flatnonzero(np.isin(self.history.column_series, [0, self.lead.gauge.series]))

    def _labels(self, columns: Ints) -> list[str]:
        return list(dict.fromkeys(self.history.labels[label] for label in self.history.column_label[columns]))

    @cached_property
    def _fallen_recalls(self) -> tuple[list[str], list[str]]:
        """Those that fell beyond their usual wobble, and those that fell beyond sampling error. Most evident first."""
        comparison, columns = self.lead.comparison, self._columns
        tally = partial(self.history.tally, "recall", columns=columns)
        change, now = comparison.test(tally), rate(tally(comparison.now))
        before = np.minimum(rate(comparison.weighed(tally)), rate(tally(self.lead.before)))
        is_past = (now < before * (1 - RECALL_FALL)) & ~self._is_known("class_drop")[self.history.column_label[columns]]
        # A class whose F1 has raised a signal is one candidate, not one of many.
        signalled = [self.history.places[str(s.gauge.label)] for s in self.signals if s.rule == "class_drop"]
        tests = np.where(
            np.isin(self.history.column_label[columns], signalled), len(signalled), np.isfinite(now + before).sum()
        )
        order = np.argsort(change.evidence, kind="stable")
        clear, evident = (
            self._labels(columns[order][(is_past & (chance * tests < FALSE_ALARM_RATE))[order]])
            for chance in (change.p_value, ndtr(change.evidence))
        )
        return clear, evident

    @property
    def has_clear_fall(self) -> bool:
        return bool(self._fallen_recalls[0])

    @property
    def degraded(self) -> list[str]:
        return self._fallen_recalls[1]

    @cached_property
    def is_broad(self) -> bool:
        """Whether the other classes, together, have fewer hits than their earlier recalls would give."""
        history, comparison = self.history, self.lead.comparison
        is_left_out = self._is_known("class_drop") | np.isin(history.labels, self.degraded)
        for series in {0, self.lead.gauge.series}:
            columns = np.flatnonzero((history.column_series == series) & ~is_left_out[history.column_label])
            tally = partial(history.tally, "recall", columns=columns)
            before, now = comparison.weighed(tally).sum(axis=1), tally(comparison.now).sum(axis=1)
            old_size, size = before[0] + before[1], now[0] + now[1]
            expected, usual = divide(before[0], old_size) * size, divide(before[0] + now[0], old_size + size)
            squares = now[2] + now[3] + (before[2] + before[3]) * divide(size, old_size) ** 2
            lost, noise = np.nansum(expected - now[0]), np.sqrt(np.nansum(usual * (1 - usual) * squares))
            if lost > max((BEYOND_CHANCE + 0.3) * noise, BROAD_FALL * np.nansum(expected)):
                return True
        return False

    @cached_property
    def shifted(self) -> list[str]:
        """The classes whose share moved beyond its wobble, less those that only made room for them.

        If there is none, the one that moved most beyond sampling error, as long as no recall explains the signal.
        """
        for series in sorted({0, self.lead.gauge.series}):
            if found := self._shifts(np.flatnonzero(self.history.column_series == series), with_wobble=True):
                return found
        if self.side == "true" and self.lead.gauge.kind == "f1" and (self.degraded or self.is_broad):
            return []
        return self._shifts(np.flatnonzero(self.history.column_series == self.lead.gauge.series), False)

    def _shifts(self, columns: Ints, with_wobble: bool) -> list[str]:
        history, comparison = self.history, self.lead.comparison
        is_known = (self._is_known("share_shift") | self._is_known("new_label"))[history.column_label[columns]]
        is_out, found = is_known.copy(), list[int]()

        def tally(days: Sequence[int]) -> Tally:
            own = history.tally(self.side, days, columns)
            own[1::2] = np.maximum(own[1::2] - own[::2][..., is_out].sum(axis=2, keepdims=True), 0)
            return own

        while len(found) < (_MOST_SHIFTS if with_wobble else 1):
            change = comparison.test(tally)
            before, now = rate(comparison.weighed(tally)), rate(tally(comparison.now))
            chance = change.p_value if with_wobble else ndtr(-np.abs(change.evidence))
            is_moved = ~is_out & (np.abs(now - before) > SHARE_MOVE * before)
            is_moved &= 2 * chance * np.isfinite(now).sum() < FALSE_ALARM_RATE
            if not is_moved.any():
                break
            # Two classes that mirror each other have equal evidence, and the smaller one is the news.
            found.append(int(np.lexsort((before, -np.abs(change.evidence).round(6), ~is_moved))[0]))
            is_out[found[-1]] = True
        return self._labels(columns[found])

    @cached_property
    def absent_before(self) -> list[str]:
        """Labels that the baseline lacks, and that have too many rows now for that to be chance. Largest first."""
        seen, comparison = self.history.seen, self.lead.comparison
        before, after = seen[comparison.baseline].sum(axis=0), seen[comparison.now].sum(axis=0)
        expected = after * seen[comparison.before].sum() / max(after.sum(), 1)
        is_new = (before == 0) & (np.minimum(after, expected) >= THIN_ROWS) & ~self._is_known("new_label")
        return self._labels(np.flatnonzero(is_new)[np.argsort(-after[is_new], kind="stable")])

    @cached_property
    def place_of_misses(self) -> Hotspot | None:
        history = self.history
        is_behind = np.isin(history.labels, self.degraded) | self.is_broad
        columns = np.flatnonzero(is_behind[history.column_label])
        return self._place(lambda days: history.by_series(history.tally("recall", days, columns), columns), -1)

    def place_of_share(self, label: str, side: Kind | None = None) -> Hotspot | None:
        before, now = (self.shares(label, days, side) for days in (self.lead.before, self.lead.comparison.now))
        direction = np.sign(np.nan_to_num(rate(now) - rate(before)))[self.lead.gauge.series] or 1
        return self._place(lambda days: self.shares(label, days, side), int(direction))

    def shares(self, label: str, days: Sequence[int], side: Kind | None = None) -> Tally:
        """A class's tally by series, also in those that have never had it."""
        history, side = self.history, side or self.side
        columns = np.flatnonzero(history.column_label == history.places[label])
        found = history.by_series(history.tally(side, days, columns), columns)
        names = ("tp", "fn") if side == "true" else ("tp", "fp", "unlabeled")
        for place, power in ((0, ""), (2, "_squared")):
            totals = sum(history.totals[name + power][list(days)].sum(axis=0) for name in names)
            found[place + 1] = np.maximum(totals - found[place], 0)
        return found

    def _place(self, tally: Callable[[Sequence[int]], Tally], direction: int) -> Hotspot | None:
        """The slice that holds most of the change, and changed at least twice as much as the rest, beyond chance."""
        before, now = tally(self.lead.before), tally(self.lead.comparison.now)
        # A new version or segment has no past of its own, and is held against that of all rows.
        own_before = np.where(before[:2].sum(axis=0) > 0, before, before[..., :1])
        rest_before, rest_now = (np.maximum(side[..., :1] - side, 0) for side in (before, now))
        rest_before = np.where(rest_before[:2].sum(axis=0) > 0, rest_before, before[..., :1])
        (step, variance), (rest_step, rest_variance) = _step(own_before, now), _step(rest_before, rest_now)
        step, rest_step = direction * step, direction * rest_step
        excess, rest_excess = step * now[:2].sum(axis=(0, 1)), rest_step * rest_now[:2].sum(axis=(0, 1))
        z = np.nan_to_num(divide(step - rest_step, np.sqrt(variance + rest_variance)))
        stands_out = (excess > np.maximum(rest_excess, 0)) & (step > 2 * rest_step)
        stands_out &= z > -ndtri(ndtr(-BEYOND_CHANCE) / len(z))
        if not stands_out.any():
            return None
        best = int(np.where(stands_out, z, 0).round(6).argmax())
        noise = BEYOND_CHANCE * np.sqrt(rest_variance[best])
        return Hotspot(best, bool(rest_step[best] < max(noise, step[best] / 10)))


def _step(before: Tally, now: Tally) -> tuple[Floats, Floats]:
    """The change in a rate, and its variance. One more hit and miss keep a rate of 0 or 1 from looking exact."""
    variance = np.zeros(before.shape[-1])
    for side in (before, now):
        rows = effective_rows(side)
        share = (rate(side) * rows + 1) / (rows + 2)
        variance += divide(share * (1 - share), rows)
    return rate(now) - rate(before), variance
