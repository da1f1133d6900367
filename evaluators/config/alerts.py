"""What raises an alert or a data warning, and who is told."""

from dataclasses import dataclass, field
from datetime import date, timedelta
from typing import Literal, get_args

from pydantic import NonNegativeFloat, NonNegativeInt, PositiveInt

from evaluators.errors import InputError

Severity = Literal["info", "warning", "critical"]
SEVERITIES: tuple[Severity, ...] = ("info", "warning", "critical")
HealthRule = Literal["model_blocked", "data_held_back", "logs_stopped", "labels_stopped"]
HEALTH_RULES: tuple[HealthRule, ...] = get_args(HealthRule)
# The data checks that say what an open health incident says already.
HEALTH_CHECKS: dict[str, HealthRule] = {
    "required_columns": "model_blocked",
    "quarantine": "data_held_back",
    "unreadable_files": "data_held_back",
    "unreadable_labels": "data_held_back",
    "freshness": "logs_stopped",
}
ScoreRule = Literal["auc_drop", "average_precision_drop", "calibration_drift", "score_shift"]
SCORE_RULES: tuple[ScoreRule, ...] = get_args(ScoreRule)
Rule = Literal[
    "average_drop",
    "class_drop",
    "estimated_drop",
    "share_shift",
    "new_label",
    "vanished_label",
    "micro_macro_gap",
    "average_floor",
    "class_floor",
    ScoreRule,
    HealthRule,
]
# A floor is off until it is given a threshold.
DEFAULTS: dict[Rule, tuple[float, Severity]] = {
    "average_drop": (0.03, "critical"),
    "class_drop": (0.05, "warning"),
    "estimated_drop": (0.03, "warning"),
    "share_shift": (0.15, "warning"),
    "new_label": (0, "warning"),
    "vanished_label": (0, "warning"),
    "micro_macro_gap": (0.15, "info"),
    "average_floor": (0, "critical"),
    "class_floor": (0, "warning"),
    "auc_drop": (0.02, "warning"),
    "average_precision_drop": (0.1, "warning"),
    "calibration_drift": (0.25, "warning"),
    "score_shift": (0.25, "warning"),
    "model_blocked": (0, "critical"),
    "data_held_back": (0, "warning"),
    "logs_stopped": (0, "critical"),
    "labels_stopped": (0, "warning"),
}
Figure = Literal["f1", "recall", "precision", "specificity"]
FIGURES: tuple[Figure, ...] = get_args(Figure)
# Late labels can move an incident's start by up to a week.
RESTATEMENT = timedelta(7)


def incident_id(model_name: str, key: object) -> str:
    """The key is the opening day, and then a health rule's name. It stays when the model's name changes."""
    return f"{model_name}:{key}"


def incident_key(whole_id: str) -> str:
    return whole_id.rpartition(":")[2]


@dataclass(frozen=True, kw_only=True)
class RuleSettings:
    threshold: NonNegativeFloat | None = None
    severity: Severity | None = None


@dataclass(frozen=True, kw_only=True)
class Selector:
    rule: Rule | None = None
    label: str | None = None
    incident: str | None = None

    def __post_init__(self) -> None:
        if self.incident is None:
            return
        if self.rule or self.label:
            raise InputError("`incident` names a whole incident, so it takes no rule or label")
        key = incident_key(self.incident)
        try:
            is_id = key in (day := str(date.fromisoformat(key[:10])), *(f"{day}-{rule}" for rule in HEALTH_RULES))
        except ValueError:
            is_id = False
        if not is_id:
            raise InputError(f"'{self.incident}' is not an incident's id. `classwatch alerts` lists them")

    def matches(self, rule: str, label: str | None) -> bool:
        """A model that cannot be seen stays an incident, unless its rule or its id is named."""
        is_rule = self.rule == rule or (self.rule is None and rule not in HEALTH_RULES)
        return self.incident is None and is_rule and self.label in (None, label)

    def names(self, key: str) -> bool:
        return self.incident is not None and incident_key(self.incident) == key


@dataclass(frozen=True, kw_only=True)
class Mute(Selector):
    """`segment` is a segment's name, one of its values, or both as {name: value}. `until` is the last muted day."""

    segment: dict[str, str] | str | None = None
    until: date | None = None

    def covers(self, name: str, value: str) -> bool:
        if isinstance(self.segment, dict):
            return self.segment.get(name) == value
        return self.segment is None or (name != "*" and self.segment in (name, value, f"{name}={value}"))


@dataclass(frozen=True, kw_only=True)
class Acceptance(Selector):
    """From this day on, the level that the matching open alerts have reached is the normal one."""

    on: date | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if not (self.on or self.incident or self.label or self.rule):
            raise InputError("say what to accept: an incident, a label, a rule, or all that is open `on` a day")


@dataclass(frozen=True, kw_only=True)
class Floor:
    """With no label, it is every class's."""

    label: str | None = None
    f1: float | None = None
    recall: float | None = None
    precision: float | None = None
    specificity: float | None = None

    def __post_init__(self) -> None:
        if not self.levels or not all(0 < level < 1 for level in self.levels.values()):
            raise InputError(f"a floor takes {', '.join(FIGURES)} or several, each between 0 and 1, as in recall: 0.6")

    @property
    def levels(self) -> dict[Figure, float]:
        return {figure: level for figure in FIGURES if (level := getattr(self, figure)) is not None}


@dataclass(frozen=True, kw_only=True)
class AlertSettings:
    rules: dict[Rule, RuleSettings] = field(default_factory=dict)
    floors: list[Floor] = field(default_factory=list)
    mute: list[Mute] = field(default_factory=list)
    accept: list[Acceptance] = field(default_factory=list)

    def __post_init__(self) -> None:
        for rule, chosen in self.rules.items():
            if rule in HEALTH_RULES and chosen.threshold is not None:
                raise InputError(f"{rule} has no threshold: see max_age_days and label_delay_days under `checks`")
            if rule not in ("share_shift", "calibration_drift", "score_shift") and self.threshold(rule) > 1:
                raise InputError(f"the threshold of {rule} is a fraction: write 0.05 for 5%")

    def threshold(self, rule: Rule) -> float:
        chosen = self.rules.get(rule, RuleSettings()).threshold
        return DEFAULTS[rule][0] if chosen is None else chosen

    def severity(self, rule: Rule) -> Severity:
        return self.rules.get(rule, RuleSettings()).severity or DEFAULTS[rule][1]


@dataclass(frozen=True, kw_only=True)
class CheckSettings:
    max_age_days: PositiveInt = 2
    label_delay_days: NonNegativeInt | None = None
    min_label_coverage: NonNegativeFloat = 0.8
    max_volume_ratio: NonNegativeFloat = 3
    max_js_distance: NonNegativeFloat = 0.1


@dataclass(frozen=True, kw_only=True)
class Channel:
    """An Apprise URL. It holds a secret, so the settings name its environment variable."""

    url_env: str
    min_severity: Severity = "warning"
    models: list[str] | None = None

    def __post_init__(self) -> None:
        if not self.url_env.isidentifier():
            raise InputError("url_env takes the name of an environment variable, not the URL")
