"""A diagnosis in plain words. Its first figures name their days, and the others are of the same days."""

from collections.abc import Iterator, Sequence
from math import isfinite

import numpy as np

from evaluators.alerts.diagnosis.causes import Confusion, Diagnosis
from evaluators.alerts.diagnosis.phrases import NAMED, evidence, joined, names, reading, shown, span, subject
from evaluators.alerts.rules.signals import Signal, class_gauge
from evaluators.config.alerts import SCORE_RULES
from evaluators.stats.class_days import Kind
from evaluators.stats.significance import rate

# The class mix is said not to have changed when this little of it has moved.
_SAME_MIX = 0.05
# A coverage that has moved this much may have moved the scores too.
_COVERAGE_MOVE = 0.1


def explain(diagnosis: Diagnosis, notes: Sequence[str] = ()) -> str:
    account = _Account(diagnosis)
    return " ".join([*_basis(diagnosis), *account.what_happened(), *notes, *account.since()])


def _basis(diagnosis: Diagnosis) -> Iterator[str]:
    if diagnosis.lead.is_estimate:
        yield "These figures are estimates, as labels are missing."


class _Account:
    def __init__(self, diagnosis: Diagnosis) -> None:
        self._diagnosis, self._history, self._suspects = diagnosis, diagnosis.history, diagnosis.suspects
        self._spans = {name: span(self._history, days) for name, days in diagnosis.windows.items() if days}
        self._slice = self._history.slices[diagnosis.series]
        self._mostly = f", mostly in {self._slice}" if diagnosis.series else ""
        self._has_named_days = False
        # While another incident pulls the scores down, their change says nothing about one that is only of shares.
        is_pulled = any(rule.endswith("_drop") for rule, _ in diagnosis.incident.known)
        self._owns_macro = not is_pulled or diagnosis.is_about_scores or diagnosis.cause == "low_support"
        self._owns_macro &= diagnosis.positive is None
        # The signals whose figures have been given.
        self._told: list[Signal] = []
        # The class figure that the account turns on, as words and as its latest value.
        self._latest: tuple[str, str] | None = None

    def what_happened(self) -> Iterator[str]:
        diagnosis = self._diagnosis
        if not diagnosis.is_scored:
            yield from self._without_scores()
            return
        before, after = (diagnosis.scores[window].macro_f1 for window in ("before", "after"))
        has_fallen = self._owns_macro and round(after, 2) < round(before, 2)
        if has_fallen:
            yield f"Macro F1 fell {self._from_to(before, after)}."
        if diagnosis.positive in self._history.places and diagnosis.is_about_scores:
            yield from self._class_scores(str(diagnosis.positive))
        yield from {
            "label_set_change": self._new_labels,
            "class_degradation": lambda: self._degradation(has_fallen),
            "class_mix_shift": self._mix_shift,
            "low_support": self._low_support,
            "unexplained": self._unexplained,
        }[diagnosis.cause]()
        if self._owns_macro and round(after, 2) == round(before, 2):
            yield f"Macro F1 held at {after:.2f}."
        elif self._owns_macro and after > before:
            still = "still " if diagnosis.cause == "class_degradation" else ""
            yield f"Macro F1 {still}rose from {before:.2f} to {after:.2f}."
        if self._owns_macro and diagnosis.cause == "class_mix_shift" and abs(diagnosis.mix_effect or 0) >= 0.01:
            yield f"At the earlier mix, macro F1 would be {diagnosis.scores['earlier mix'].macro_f1:.2f}."
        yield from self._ranking()
        coverage = [
            self._history.labeled_rows[days].sum() / self._history.rows[days].sum()
            for days in (diagnosis.windows["before"], diagnosis.windows["after"])
        ]
        if abs(coverage[1] - coverage[0]) > _COVERAGE_MOVE * coverage[0]:
            yield f"Label coverage went from {coverage[0]:.0%} to {coverage[1]:.0%}, which can move scores too."

    def since(self) -> Iterator[str]:
        """How it has gone on, and the alerts whose figures the rest does not give."""
        diagnosis, incident = self._diagnosis, self._diagnosis.incident
        if not diagnosis.lead.before:
            return
        if incident.worsening:
            first = incident.worsening[0].signal
            yield f"It is worse than at first, when {subject(first)} was {reading(first, first.comparison.now)}."
        if "latest" in self._spans:
            macro = diagnosis.scores["latest"].macro_f1 if diagnosis.is_scored and self._owns_macro else np.nan
            figures = [("macro F1", f"{macro:.2f}")] if isfinite(macro) else []
            figures += [self._latest] if self._latest else []
            if figures:
                yield f"Now ({self._spans['latest']}) {joined([f'{what} is {level}' for what, level in figures])}."
        others = [
            signal
            for signal in self._current_signals
            if signal.rule.endswith("_floor")
            or (signal.rule == "average_drop" and signal.gauge.figure not in ("macro_f1", "binary_f1"))
            or (signal.rule in SCORE_RULES and all(signal.gauge is not told.gauge for told in self._told))
        ]
        yield from map(self._evidence, others[:NAMED])

    @property
    def _current_signals(self) -> list[Signal]:
        """The strongest come first."""
        signals = self._diagnosis.incident.current_signals
        return sorted(signals, key=lambda signal: (signal.rule == "micro_macro_gap", -round(signal.strength, 3)))

    def _evidence(self, signal: Signal) -> str:
        is_open = bool(self._diagnosis.incident.open_episodes)
        return evidence(signal, signal.latest(self._diagnosis.last_day) if is_open else ())

    def _lead(self) -> str:
        """What the leading rule saw, where no cause says it better."""
        lead, latest = self._diagnosis.lead, self._diagnosis.windows["latest"]
        if self._has_named_days and lead.gauge.figure in ("macro_f1", "binary_f1") and not lead.gauge.series:
            return "No single class stands out as the cause."
        self._has_named_days = True
        self._told.append(lead)
        self._follow(subject(lead), [0, 0, lead.gauge.level(latest, 1)] if latest else [], lead.gauge.figure)
        return evidence(lead)

    def _from_to(self, before: float, after: float, figure: str = "") -> str:
        old, new = ("", "") if self._has_named_days else (f" ({self._spans[name]})" for name in ("before", "after"))
        self._has_named_days = True
        return f"from {shown(before, figure)}{old} to {shown(after, figure)}{new}"

    def _sentence(self, what: str, levels: Sequence[float], figure: str = "", rest: str = "") -> str:
        text = f"over the same days {what}" if self._has_named_days else what
        return f"{text[0].upper()}{text[1:]} went {self._from_to(levels[0], levels[1], figure)}{rest}."

    def _levels(self, figure: str, label: str) -> list[float]:
        """Before, after and, if there are later days, now."""
        scores, place = self._diagnosis.scores, self._history.places[label]
        return [float(getattr(scores[window], figure)[place]) for window in self._spans]

    def _follow(self, what: str, levels: Sequence[float], figure: str = "") -> None:
        if levels[2:] and isfinite(levels[2]):
            self._latest = what, shown(levels[2], figure)

    def _in_slice(self, levels: Sequence[float], figure: str = "") -> str:
        """The slice's own figures, to stand beside those of all rows."""
        if not self._diagnosis.series or not isfinite(levels[1]):
            return ""
        start = f"from {shown(levels[0], figure)} " if isfinite(levels[0]) else ""
        return f", and {start}to {shown(levels[1], figure)} in {self._slice}"

    def _degradation(self, has_fallen: bool) -> Iterator[str]:
        diagnosis, history = self._diagnosis, self._history
        classes = diagnosis.classes if self._suspects.degraded else []
        share = diagnosis.contributions[[history.places[label] for label in classes]].sum() / (diagnosis.change or 1)
        is_everywhere = len(classes) > max(2, 0.75 * np.count_nonzero(diagnosis.shares("true", "after")))
        if is_everywhere or (self._suspects.is_broad and not (has_fallen and share >= 0.75)):
            yield f"Recall fell across the classes{self._mostly}."
            levels = [diagnosis.scores[window].micro_recall for window in self._spans]
            if not classes and round(levels[1], 2) < round(levels[0], 2):
                yield self._sentence("micro recall", levels)
            elif not self._has_named_days and not classes:
                yield self._lead()
        else:
            mistake = _taken(diagnosis.main_mistake(classes[0]))
            taken = mistake and (f", now {mistake}" if len(classes) == 1 else f", with `{classes[0]}` now {mistake}")
            part = "All" if share > 0.995 else f"{share:.0%}"
            lead = f"{part} of that is" if has_fallen and share >= 0.25 else "Recall fell in"
            yield f"{lead} {names(classes)}{taken or ''}{self._mostly}."
        if classes:
            what, levels = f"the recall of `{classes[0]}`", self._levels("recall", classes[0])
            yield self._sentence(what, levels, rest=self._in_slice(self._recalls_in_slice(classes[0])))
            self._follow(what, levels)
        if self._suspects.shifted:
            yield f"The class mix also moved, most in `{self._suspects.shifted[0]}`."
        elif np.abs(diagnosis.shares("true", "after") - diagnosis.shares("true", "before")).sum() / 2 < _SAME_MIX:
            yield "The class mix did not change."

    def _recalls_in_slice(self, label: str) -> list[float]:
        history, diagnosis = self._history, self._diagnosis
        own = (history.column_series == diagnosis.series) & (history.column_label == history.places[label])
        if not own.any():
            return [np.nan, np.nan]
        gauge = class_gauge(diagnosis.lead.timeline, "recall", int(own.argmax()))
        return [gauge.level(diagnosis.windows[window], 1) for window in ("before", "after")]

    def _share(self, label: str, side: Kind) -> str:
        windows = self._diagnosis.windows
        levels = np.array([rate(self._suspects.shares(label, windows[window], side)) for window in self._spans])
        what = f"the share of `{label}` among {side} labels"
        self._follow(what, levels[:, 0].tolist(), "_share")
        rest = self._in_slice(levels[:, self._diagnosis.series].tolist(), "_share")
        return self._sentence(what, levels[:, 0].tolist(), "_share", rest)

    def _new_labels(self) -> Iterator[str]:
        diagnosis, new = self._diagnosis, self._diagnosis.newcomers
        earlier = self._history.seen[diagnosis.lead.comparison.baseline].sum(axis=0)
        is_new = not any(earlier[self._history.places[label]] for label in new)
        mistake = _taken(diagnosis.main_mistake(new[0]))
        taken = f", and {'is' if len(new) == 1 else f'`{new[0]}` is'} {mistake}" if mistake else ""
        standing = "new" if is_new else "not in the reference"
        yield f"{names(new)} {'is' if len(new) == 1 else 'are'} {standing}{self._mostly}{taken}."
        yield self._share(new[0], diagnosis.side_of_newcomer)
        if not diagnosis.is_scored:
            return
        shares = dict(zip(self._history.labels, diagnosis.shares("true", "after").tolist(), strict=True))
        gone = [label for label in self._suspects.shifted if not shares[label]]
        # A class that the model has renamed supplies most of the rows of its new name.
        sources = [pair for pair in diagnosis.confusions if pair.predicted_label == new[0]]
        size = sum(pair.extra_rows for pair in sources)
        gone += [pair.true_label for pair in sources[:1] if pair.rate_after > 0.5 and pair.extra_rows > 0.6 * size]
        if gone:
            yield f"It has taken the place of {names(gone)}: if that is a rename, add it to label_map."
        elif self._suspects.has_clear_fall:
            yield f"Recall also fell in {names(self._suspects.degraded)}."

    def _mix_shift(self) -> Iterator[str]:
        suspects = self._suspects
        yield f"The class mix changed{self._mostly}{f', in {names(suspects.shifted)}' if suspects.shifted[1:] else ''}."
        yield self._share(suspects.shifted[0], "true")
        if suspects.degraded or suspects.is_broad:
            yield f"Recall also fell {f'in {names(suspects.degraded)}' if suspects.degraded else 'across the classes'}."
        elif self._owns_macro:
            yield "No recall fell beyond chance."

    def _low_support(self) -> Iterator[str]:
        diagnosis = self._diagnosis
        yield f"Most of the fall is in classes that are absent or too thin to score: {names(diagnosis.thin_classes)}."
        if self._suspects.shifted:
            yield self._share(self._suspects.shifted[0], "true")
        elif diagnosis.lead.gauge.label or not self._has_named_days:
            yield self._lead()

    def _unexplained(self) -> Iterator[str]:
        gauge = self._diagnosis.lead.gauge
        is_of_a_class = gauge.label and gauge.kind == "f1" and not gauge.series
        if not (is_of_a_class and gauge.label == self._diagnosis.positive):
            yield from (is_of_a_class and self._class_scores(str(gauge.label))) or [self._lead()]

    def _class_scores(self, label: str) -> list[str]:
        what, (f1, *parts) = f"the F1 of `{label}`", (self._levels(n, label) for n in ("f1", "precision", "recall"))
        if not all(map(isfinite, f1[:2])):
            return []
        self._follow(what, f1)
        rest = ": its precision {}, and its recall {}".format(*map(self._plainly, parts))
        return [self._sentence(what, f1, rest=rest if all(map(isfinite, parts[0][:2] + parts[1][:2])) else "")]

    def _ranking(self) -> Iterator[str]:
        if not (ranking := self._diagnosis.ranking) or not (ranking.has_fallen or ranking.threshold_misfits):
            return
        what = f"the ROC-AUC of `{ranking.label}`" if ranking.label else "macro ROC-AUC"
        areas = self._from_to(ranking.before["roc_auc"], ranking.after["roc_auc"])
        self._told += [s for s in self._diagnosis.incident.signals if s.rule == "auc_drop" and not s.gauge.series]
        yield f"The ranking {'got worse' if ranking.has_fallen else 'held'}: {what} went {areas}."
        label, threshold, best = ranking.label, ranking.after["threshold"], ranking.after["best_f1"]
        if ranking.threshold_misfits:
            yield f"The threshold no longer fits: at {threshold:.12g}, the F1 of `{label}` would be {best:.2f}."
        elif label:
            yield f"At its best threshold, the F1 of `{label}` would be {best:.2f}."

    @staticmethod
    def _plainly(levels: Sequence[float]) -> str:
        return f"from {levels[0]:.2f} to {levels[1]:.2f}"

    def _without_scores(self) -> Iterator[str]:
        diagnosis = self._diagnosis
        if not diagnosis.lead.before:
            signals = self._current_signals
            yield from map(self._evidence, signals[:NAMED])
            if signals[NAMED:]:
                yield f"`classwatch alerts` lists {len(signals) - NAMED} more."
            return
        if diagnosis.newcomers:
            yield from self._new_labels()
        elif self._suspects.shifted:
            others = f", in {names(self._suspects.shifted)}" if self._suspects.shifted[1:] else ""
            yield f"The predictions shifted{self._mostly}{others}."
            yield self._share(self._suspects.shifted[0], "predicted")
        else:
            yield self._lead()
        if not self._history.is_well_labeled[diagnosis.windows["after"]].all():
            yield "True labels are incomplete for those days, so the effect on F1 is not known."


def _taken(mistake: Confusion | None) -> str | None:
    if mistake is None:
        return None
    return f"taken for `{mistake.predicted_label}`" if mistake.predicted_label else "left without a prediction"
