"""All that decides a model's scores, apart from its rows."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from evaluators.config.options import Options
from evaluators.errors import InputError, listing, suggestion
from evaluators.fingerprint import fingerprint
from evaluators.labels.reference import Reference
from evaluators.labels.rules import LabelRules, Vocabulary
from evaluators.labels.spellings import label_finding, same_class
from evaluators.labels.taxonomy import Taxonomy
from evaluators.metrics.explainable import coverage_finding, trust_finding


@dataclass(frozen=True)
class Scheme:
    options: Options
    references: list[Reference] = field(default_factory=list)
    taxonomy: Taxonomy | None = None
    # The rows of the explainability file, or why it could not be read.
    score_table: list[tuple[str, float]] | str = field(default_factory=list)
    # Spellings that the data have shown to be other labels.
    merges: dict[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if self.options.class_set == "reference" and not self.references:
            raise InputError("class_set: reference needs a reference that lists the classes.")

    @cached_property
    def rules(self) -> LabelRules:
        declared = {label for reference in self.references for label in reference.true}
        return LabelRules(self.options, declared | set(self.taxonomy.paths if self.taxonomy else ()), self.merges)

    def with_merges(self, written: Vocabulary) -> Scheme:
        """`written` must have every label, on the days to come and on those that are stored."""
        plain = replace(self, merges={}).rules
        return replace(self, merges=plain.find_merges(plain.resolve_all(written)))

    @property
    def depth(self) -> int:
        return self.taxonomy.depth if self.taxonomy else 0

    @cached_property
    def class_weights(self) -> dict[str, float]:
        weights = self.options.business_weights
        return {self.rules.resolve(label) or label: weight for label, weight in weights.items()}

    @cached_property
    def _scores(self) -> dict[str, float] | str:
        """The given E of each class, or what is wrong with them. That is a finding, and blocks nothing."""
        given = self.options.explainability
        rows = list(given.items()) if isinstance(given, dict) else self.score_table
        if isinstance(rows, str):
            return rows
        origin, scores = given if isinstance(given, Path) else "explainability", dict[str, float]()
        if wrong := [f"{label}: {score:g}" for label, score in rows if not 0 <= score <= 1]:
            return f"{origin} has scores outside [0, 1] ({listing(wrong, 5)}). Scale them to lie from 0 to 1."
        for written, score in rows:
            if (label := self.rules.resolve(written)) is not None and scores.setdefault(label, score) != score:
                return f"{origin} has two scores for '{label}'. Keep one."
        return scores

    @property
    def explainability(self) -> dict[str, float]:
        return {} if isinstance(self._scores, str) else self._scores

    @property
    def tree_fingerprint(self) -> str:
        """Changes when a label would land on other nodes."""
        return fingerprint(self.taxonomy and (self.taxonomy.paths, self.taxonomy.separator, self.depth))

    def with_depth(self, depth: int) -> Scheme:
        """Path labels say how deep their taxonomy is only once they have been read."""
        if self.taxonomy is None or self.taxonomy.depth:
            return self
        return replace(self, taxonomy=self.taxonomy.weighted(None, depth))

    def longest_path(self, labels: Iterable[str]) -> int:
        taxonomy = self.taxonomy
        return max((len(taxonomy.path(label)) for label in labels), default=1) if taxonomy else 0

    def class_of(self, name: str, labels: Collection[str]) -> str:
        """The class that a setting or a column of probabilities names, though it may not have occurred yet."""
        label = self.rules.resolve(name) or name
        return same_class(label, {*labels, *self.rules.declared}) or label

    def check_named_classes(self, vocabulary: Vocabulary) -> None:
        self._check_positive(vocabulary)
        self._check_default(vocabulary)

    def _check_default(self, vocabulary: Vocabulary) -> None:
        """A default label that is not the log's own word for it would make most rows wrong."""
        if not (self.options.unlabeled and vocabulary.predicted):
            return
        default = self.class_of(self.options.unlabeled.means, vocabulary.labels)
        usual = max(vocabulary.predicted, key=vocabulary.predicted.__getitem__)
        if default in vocabulary.true.keys() - vocabulary.predicted.keys() and usual not in vocabulary.true:
            raise InputError(
                f"A row with no label is taken to be '{default}', which the model never predicts, and no row is truly "
                f"'{usual}', which it predicts most. Write unlabeled: {{means: {usual}}}, or pair the two in label_map."
            )

    def _check_positive(self, vocabulary: Vocabulary) -> None:
        """Labels that a threshold made have the positive class by construction, and show nothing."""
        if not (positive := self.options.positive):
            return
        is_derived = self.options.negative in {*self.merges, *vocabulary.predicted}
        labels = {*vocabulary.true, *self.rules.declared} | (set() if is_derived else vocabulary.labels)
        if len(labels) > 1 and self.class_of(positive, vocabulary.labels) not in labels:
            what = "positive_label is" if self.options.positive_label else "A score is taken to be of the class"
            raise InputError(
                f"{what} '{positive}', but the classes are {listing(sorted(labels))}.{suggestion(positive, labels)} "
                "Name the positive one with positive_label (--positive, or pos_label=)."
            )

    def check_class_weights(self, labels: set[str]) -> None:
        classes = labels | self.rules.declared
        if unknown := sorted(self.class_weights.keys() - classes):
            raise InputError(
                f"class_weights names {listing(unknown)}, but there is no such class."
                + (suggestion(unknown[0], classes) or f" The classes are {listing(sorted(classes))}.")
            )

    def findings(self, labels: set[str]) -> dict[str, str | None]:
        spelled = {name: own for name, own in self.merges.items() if name != self.options.negative}
        found = {"label_case": label_finding(labels, spelled)}
        if self.taxonomy:
            found["taxonomy_coverage"] = self.taxonomy.finding(labels)
        if isinstance(self._scores, str):
            found["explainability"] = f"{self._scores} There is no explainable macro until it is mended."
        elif self.options.explainability:
            found["explainability"] = coverage_finding(self._scores, labels)
            present = {label: score for label, score in self._scores.items() if label in labels}
            found["low_explainability"] = trust_finding(present, self.options.min_explainability)
        return found
