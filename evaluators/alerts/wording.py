"""A diagnosis in plain words."""

from collections.abc import Sequence

import numpy as np

from evaluators.alerts.diagnosis import Diagnosis

NAMED = 3


def explain(diagnosis: Diagnosis, notes: Sequence[str] = ()) -> str:
    where = f", mostly in {diagnosis.history.slices[diagnosis.series]}" * bool(diagnosis.series)
    if not diagnosis.is_scored:
        signals = sorted((episode.signal for episode in diagnosis.incident.episodes), key=lambda s: -s.strength)
        sentences = [signal.evidence for signal in signals[:NAMED]]
        sentences[0] = sentences[0].removesuffix(".") + where + "."
        if not diagnosis.lead.uses_truth:
            sentences.append("True labels are still incomplete, so the effect on F1 is not known yet.")
        return " ".join([*sentences, *notes])
    before, after = diagnosis.macro
    verb = "fell" if after < before else "rose"
    opening = f"Macro F1 {verb} from {before:.2f} to {after:.2f}."
    if f"{before:.2f}" == f"{after:.2f}":
        opening = f"Macro F1 held at {after:.2f}."
    body = {
        "label_set_change": _new_labels,
        "class_degradation": _degradation,
        "class_mix_shift": _mix_shift,
        "low_support": _low_support,
        "unexplained": _unexplained,
    }[diagnosis.cause]
    return " ".join([opening, body(diagnosis, where), *notes])


def names(labels: Sequence[str]) -> str:
    shown = [f"`{label}`" for label in labels[:NAMED]] + [f"{len(labels) - NAMED} more"] * (len(labels) > NAMED)
    return " and ".join(filter(None, [", ".join(shown[:-1]), shown[-1]]))


def _taken_for(diagnosis: Diagnosis, label: str) -> str | None:
    pair = next((pair for pair in diagnosis.confusions if pair.true_label == label), None)
    return pair and (f"taken for `{pair.predicted_label}`" if pair.predicted_label else "left without a prediction")


def _new_labels(diagnosis: Diagnosis, where: str) -> str:
    history, new = diagnosis.history, diagnosis.newcomers
    place = history.labels.index(new[0])
    (old_shares, shares), (_, predicted) = diagnosis.levels("true"), diagnosis.levels("predicted")
    side, share = ("true", shares[place]) if shares[place] >= predicted[place] else ("predicted", predicted[place])
    taken = _taken_for(diagnosis, new[0])
    text = f"{names(new)} {'is' if len(new) == 1 else 'are'} new{where}. `{new[0]}` is {share:.1%} of {side} labels" + (
        f", and is {taken}." if taken else "."
    )
    gone = [
        label
        for label in diagnosis.shifted
        if shares[history.labels.index(label)] == 0 < old_shares[history.labels.index(label)]
    ]
    gone += [
        pair.true_label for pair in diagnosis.confusions[:1] if pair.predicted_label in new and pair.rate_after > 0.5
    ]
    return text + (
        f" It has taken the place of {names(gone)}: if that is a rename, add it to label_map." if gone else ""
    )


def _degradation(diagnosis: Diagnosis, where: str) -> str:
    history, classes = diagnosis.history, diagnosis.classes
    places = [history.labels.index(label) for label in classes]
    change, (before, after) = diagnosis.macro[1] - diagnosis.macro[0], diagnosis.levels("recall")
    share = diagnosis.contributions[places].sum() / change if change < -0.005 else 0
    taken = _taken_for(diagnosis, classes[0])
    lead = f"{'All' if share > 0.995 else f'{share:.0%}'} of that is" if share > 0.1 else "Recall fell in"
    subject = "now" if len(classes) == 1 else f"with `{classes[0]}` now"
    return (
        f"{lead} {names(classes)}{f', {subject} {taken}' if taken else ''}{where}. "
        f"Its recall went from {before[places[0]]:.2f} to {after[places[0]]:.2f}. "
        + (
            f"The class mix also moved, most in `{diagnosis.shifted[0]}`."
            if diagnosis.shifted
            else "The class mix did not change."
        )
    )


def _mix_shift(diagnosis: Diagnosis, where: str) -> str:
    label, (before, after) = diagnosis.shifted[0], diagnosis.levels("true")
    place = diagnosis.history.labels.index(label)
    text = (
        f"The class mix changed{where}: `{label}` went from {before[place]:.1%} to {after[place]:.1%} "
        "of true labels. Recalls held"
    )
    if diagnosis.mix_effect is None:
        return text + "."
    return text + f", and at the earlier mix macro F1 would be {diagnosis.macro[1] - diagnosis.mix_effect:.2f}."


def _worst(diagnosis: Diagnosis) -> list[str]:
    order = np.argsort(diagnosis.contributions, kind="stable")[:NAMED]
    return [diagnosis.history.labels[place] for place in order if diagnosis.contributions[place] < 0]


def _low_support(diagnosis: Diagnosis, where: str) -> str:
    return f"Most of that is classes that are absent or too thin to score{where}, led by {names(_worst(diagnosis))}."


def _unexplained(diagnosis: Diagnosis, where: str) -> str:
    return f"{diagnosis.lead.evidence.removesuffix('.')}{where}. No class's recall or share moved enough to explain it."
