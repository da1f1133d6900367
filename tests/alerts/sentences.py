"""An oracle for messages. Each kind of sentence is read back, and held against the logged rows by scikit-learn."""

import re
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binomtest, fisher_exact
from sklearn.metrics import f1_score, precision_score, recall_score

PARTS = {
    "NUM": r"[\d.]+%?",
    "DAYS": r"\([^()]*\d{4}-\d\d-\d\d[^()]*\)",
    "NAMES": r"`\w+`(?:(?:, | and )`\w+`)*(?: and \d+ more)?",
    "PLACE": r"region \w+",
    "FIGURE": r"(?:the )?(?:daily macro F1|macro F1|micro recall|lead of micro F1 over macro F1"
    r"|(?:F1|recall|precision) of `\w+`|share of `\w+` among (?:true labels|predicted labels|rows))",
}
READERS = []


def reads(pattern):
    for name, part in PARTS.items():
        pattern = pattern.replace(name, f"({part})")
    return lambda check: READERS.append((re.compile(pattern + r"\.", re.IGNORECASE), check))


def labels_in(text):
    return re.findall(r"`(\w+)`", text or "")


@dataclass
class Reader:
    """`log` has date, y_true, y_pred, region and sample_weight. `spans` gives the days behind each phrase for days."""

    log: pd.DataFrame
    spans: dict
    classes: list | None = None
    windows: list = field(default_factory=list)
    used: set = field(default_factory=set)

    def check(self, message, incident=None):
        sentences = re.split(r"(?<=\.) (?=[A-Z`\d])", message)
        assert len(set(sentences)) == len(sentences), message
        named = [self.spans[text[1:-1]] for text in re.findall(PARTS["DAYS"], message)]
        self.windows = named[:2]
        if incident and not pd.isna(incident.before_start):
            ends = [(days[0], days[-1]) for days in self.windows]
            assert ends == [(incident.before_start, incident.before_end), (incident.after_start, incident.after_end)]
        for sentence in sentences:
            found = [(check, match) for pattern, check in READERS if (match := pattern.fullmatch(sentence))]
            assert found, f"no reader for: {sentence}"
            check, match = found[0]
            self.used.add(check.__name__)
            try:
                check(self, *match.groups())
            except AssertionError as error:
                raise AssertionError(f"{sentence}\nin: {message}") from error

    def rows(self, days, place=None):
        days = self.spans[days[1:-1]] if isinstance(days, str) else days
        rows = self.log[self.log.date.isin(days)]
        return rows if place is None else rows[rows.region == place.split()[1]]

    def sides(self, place=None):
        return [self.rows(days, place) for days in self.windows]

    def figure(self, name, rows):
        label, labeled, name = next(iter(labels_in(name)), None), rows.dropna(subset="y_true"), name.lower()
        if "among rows" in name:
            return max((rows.y_true == label).sum(), (rows.y_pred == label).sum()) / len(rows)
        if "share" in name:
            own, column = (labeled, "y_true") if "true labels" in name else (rows, "y_pred")
            return np.average(own[column] == label, weights=own.sample_weight)
        if "daily" in name:
            days = [own for _, own in labeled.groupby("date")]
            return np.average([self.figure("macro f1", d) for d in days], weights=[d.sample_weight.sum() for d in days])
        if "lead" in name:
            return self.figure("micro f1", rows) - self.figure("macro f1", rows)
        scorer = recall_score if "recall" in name else precision_score if "precision" in name else f1_score
        options = {"labels": [label] if label else self.classes, "average": "micro" if "micro" in name else "macro"}
        return scorer(labeled.y_true, labeled.y_pred, sample_weight=labeled.sample_weight, zero_division=0, **options)

    def says(self, text, name, rows):
        digits = len(text.rstrip("%").partition(".")[2])
        value = self.figure(name, rows) * (100 if text.endswith("%") else 1)
        assert float(text.rstrip("%")) == pytest.approx(value, abs=0.501 * 10**-digits)

    def change(self, name, place=None):
        before, after = (self.figure(name, rows) for rows in self.sides(place))
        return after - before

    def has_fallen(self, label):
        """Beyond chance, over all rows or in some region."""
        for place in [None, *(f"region {region}" for region in self.log.region.unique())]:
            own = [rows[rows.y_true == label] for rows in self.sides(place)]
            table = [[(rows.y_pred == label).sum(), (rows.y_pred != label).sum()] for rows in own]
            if fisher_exact(table, alternative="greater").pvalue < 0.02:
                return True
        return False

    def stands_out(self, place, is_event, is_trial):
        """The place holds over half of the extra events, and its rate differs from the others' beyond chance."""
        steps = []
        for is_inside in (True, False):
            before, after = (
                rows[is_trial(rows) & ((rows.region == place.split()[1]) == is_inside)] for rows in self.sides()
            )
            usual, now = is_event(before).mean(), is_event(after).mean()
            noise = now * (1 - now) / len(after) + usual * (1 - usual) / len(before)
            steps.append(((now - usual) * len(after), now - usual, noise))
        (extra, step, noise), (other_extra, other_step, other_noise) = steps
        assert abs(extra) > other_extra * np.sign(extra)
        assert abs(step - other_step) > 2.5 * (noise + other_noise) ** 0.5

    def misses_are_in(self, place, labels=None):
        if place:
            is_trial = (lambda rows: rows.y_true.isin(labels)) if labels else (lambda rows: rows.y_true.notna())
            self.stands_out(place, lambda rows: rows.y_true != rows.y_pred, is_trial)

    def is_taken_for(self, label, other):
        if other is None:
            return
        before, after = (rows[rows.y_true == label] for rows in self.sides())
        usual = before.y_pred.value_counts(normalize=True) * len(after)
        extra = after.y_pred.value_counts().sub(usual, fill_value=0).drop(label, errors="ignore")
        assert extra[other] > extra.sum() / 2
        second = max(round(max([*extra.drop(other), 0])), 0)
        assert binomtest(round(extra[other]), round(extra[other]) + second, alternative="greater").pvalue < 0.02

    def share_of_fall(self, labels):
        count = len(self.classes or {*self.sides()[1].y_true.dropna(), *self.sides()[1].y_pred})
        return sum(self.change(f"F1 of `{label}`") for label in labels) / count / self.change("macro F1")


@reads(
    r"(?:Over the same days )?FIGURE(?: in PLACE)? (?:still )?(fell|rose|went) from NUM(?: DAYS)? to NUM(?: DAYS)?"
    r"(?:, and (?:from NUM )?to NUM in PLACE)?"
    r"(?:: its precision from NUM to NUM, and its recall from NUM to NUM)?"
)
def from_to(reader, name, place, verb, old, old_days, new, new_days, own_old, own_new, own_place, *parts):
    before, after = (
        reader.rows(own or usual, place) for own, usual in zip((old_days, new_days), reader.windows, strict=True)
    )
    reader.subject = name, place
    for text, rows in ((old, before), (new, after)):
        reader.says(text, name, rows)
    assert verb == "went" or (reader.figure(name, after) < reader.figure(name, before)) == (verb == "fell")
    for text, rows in zip((own_old, own_new), reader.sides(own_place), strict=True):
        if text:
            reader.says(text, name, rows)
    for text, figure, rows in zip(parts, ["precision"] * 2 + ["recall"] * 2, [before, after] * 2, strict=True):
        if text:
            reader.says(text, name.replace("F1", figure), rows)


@reads(r"Macro F1 held at NUM")
def held(reader, level):
    for rows in reader.sides():
        reader.says(level, "macro F1", rows)


@reads(
    r"(?:(All|\d+%) of that is|Recall fell in) NAMES"
    r"(?:, (?:with `(\w+)` )?now taken for `(\w+)`)?(?:, mostly in PLACE)?"
)
def blamed(reader, part, names, label, other, place):
    labels = labels_in(names)
    assert all(map(reader.has_fallen, labels))
    reader.is_taken_for(label or labels[0], other)
    if "more" not in names:
        reader.misses_are_in(place, labels)
        if part == "All":
            assert reader.share_of_fall(labels) > 0.99
        elif part:
            assert reader.share_of_fall(labels) == pytest.approx(float(part[:-1]) / 100, abs=0.0051)


@reads(r"Recall (?:also )?fell across the classes(?:, mostly in PLACE)?")
def across(reader, place):
    classes = set(reader.sides()[0].y_true.dropna()) & set(reader.sides()[1].y_true.dropna())
    assert sum(reader.change(f"recall of `{label}`", place) < 0 for label in classes) > len(classes) / 2
    reader.misses_are_in(place)


@reads(r"Recall also fell in NAMES")
def also_fell(reader, names):
    assert all(map(reader.has_fallen, labels_in(names)))


@reads(r"No recall fell beyond chance")
def none_fell(reader):
    for label in set(reader.sides()[1].y_true.dropna()):
        own = [rows[rows.y_true == label] for rows in reader.sides()]
        table = [[(rows.y_pred == label).sum(), (rows.y_pred != label).sum()] for rows in own]
        is_evident = fisher_exact(table, alternative="greater").pvalue < 1e-4
        assert not (is_evident and reader.change(f"recall of `{label}`") < -0.05)


@reads(r"The class mix did not change")
def same_mix(reader):
    labels = set(reader.log.y_true.dropna())
    assert sum(abs(reader.change(f"share of `{label}` among true labels")) for label in labels) / 2 < 0.05


def has_moved(reader, label, column):
    for place in [None, *(f"region {region}" for region in reader.log.region.unique())]:
        table = [
            [(rows[column] == label).sum(), (rows[column].dropna() != label).sum()] for rows in reader.sides(place)
        ]
        if fisher_exact(table).pvalue < 0.01:
            return True
    return False


@reads(r"The class mix also moved, most in `(\w+)`")
def mix_too(reader, label):
    assert has_moved(reader, label, "y_true")


@reads(r"The (class mix changed|predictions shifted)(?:, mostly in PLACE)?(?:, in NAMES)?")
def shifted(reader, what, place, names):
    column = "y_true" if "mix" in what else "y_pred"
    labels = labels_in(names) or [
        label for label in set(reader.log[column].dropna()) if has_moved(reader, label, column)
    ]
    assert labels
    assert all(has_moved(reader, label, column) for label in labels)
    if place:
        side = "true" if "mix" in what else "predicted"
        label = max(labels, key=lambda own: abs(reader.change(f"share of `{own}` among {side} labels", place)))
        reader.stands_out(place, lambda rows: rows[column] == label, lambda rows: rows[column].notna())


@reads(r"At the earlier mix, macro F1 would be NUM")
def earlier_mix(reader, level):
    before, after = (rows.dropna(subset="y_true") for rows in reader.sides())
    factors = before.groupby("y_true").sample_weight.sum() / after.groupby("y_true").sample_weight.sum()
    reader.says(level, "macro F1", after.assign(sample_weight=after.sample_weight * after.y_true.map(factors)))


@reads(r"NAMES (?:is|are) new(?:, mostly in PLACE)?(?:, and (?:`\w+` )?is taken for `(\w+)`)?")
def new(reader, names, place, other):
    labels = labels_in(names)
    for label in labels:
        before, after = (reader.figure(f"share of `{label}` among rows", rows) for rows in reader.sides())
        assert before == 0 < after
    reader.is_taken_for(labels[0], other)
    if place:
        reader.stands_out(place, lambda rows: rows.y_true == labels[0], lambda rows: rows.y_true.notna())


@reads(r"`(\w+)` is (?:new|not in the reference): ([\d,]+) rows?, a share of NUM DAYS")
def newcomer(reader, label, count, share, days):
    reader.subject = f"share of `{label}` among rows", None
    reader.says(share, reader.subject[0], reader.rows(days))
    assert int(count.replace(",", "")) == round(
        reader.figure(reader.subject[0], reader.rows(days)) * len(reader.rows(days))
    )


@reads(r"It has taken the place of NAMES: if that is a rename, add it to label_map")
def replaced(reader, names):
    before, after = reader.sides()
    for label in labels_in(names):
        assert any(label in set(before[side]) and label not in set(after[side]) for side in ("y_true", "y_pred"))


@reads(r"Most of the fall is in classes that are absent or too thin to score: NAMES")
def thin(reader, names):
    assert all((reader.sides()[1].y_true == label).sum() < 10 for label in labels_in(names))
    assert reader.share_of_fall(labels_in(names)) > 0.5


@reads(r"It is worse than at first, when FIGURE(?: in PLACE)? was NUM DAYS")
def worse(reader, name, place, level, days):
    reader.says(level, name, reader.rows(days, place))
    before, after = (reader.figure(name, rows) for rows in reader.sides(place))
    assert abs(after - before) > abs(reader.figure(name, reader.rows(days, place)) - before)


@reads(r"Now DAYS FIGURE is NUM(?: and FIGURE is NUM)?")
def now(reader, days, name, level, other_name, other_level):
    assert reader.rows(days).date.max() in (reader.log.date.max(), reader.log.dropna(subset="y_true").date.max())
    reader.says(level, name, reader.rows(days))
    if other_name:
        reader.says(other_level, other_name, reader.rows(days))


@reads(r"It is now NUM DAYS")
def now_of_rule(reader, level, days):
    reader.says(level, reader.subject[0], reader.rows(days, reader.subject[1]))


@reads(r"FIGURE(?: in PLACE)? was NUM DAYS(?:, under its floor of NUM|: small classes do much worse than large ones)")
def standing(reader, name, place, level, days, floor):
    reader.subject = name, place
    reader.says(level, name, reader.rows(days, place))
    assert floor is None or reader.figure(name, reader.rows(days, place)) < float(floor)


@reads(r"Label coverage went from NUM to NUM, which can move scores too")
def coverage(reader, *levels):
    assert list(levels) == [f"{rows.y_true.notna().mean():.0%}" for rows in reader.sides()]


@reads(r"True labels are incomplete for those days, so the effect on F1 is not known")
def unlabeled(reader):
    assert reader.sides()[1].y_true.isna().any()
