"""What raises an alert or a data warning, and who is told."""

from dataclasses import dataclass, field
from datetime import date
from typing import Literal

from pydantic import NonNegativeFloat, PositiveInt

from evaluators.errors import InputError

Severity = Literal["info", "warning", "critical"]
SEVERITIES: tuple[Severity, ...] = ("info", "warning", "critical")
Rule = Literal[
    "average_drop",
    "class_drop",
    "share_shift",
    "new_label",
    "vanished_label",
    "micro_macro_gap",
    "average_floor",
    "class_floor",
]
# A floor is off until it is given a threshold.
DEFAULTS: dict[Rule, tuple[float, Severity]] = {
    "average_drop": (0.03, "critical"),
    "class_drop": (0.05, "warning"),
    "share_shift": (0.15, "warning"),
    "new_label": (0, "warning"),
    "vanished_label": (0, "warning"),
    "micro_macro_gap": (0.15, "info"),
    "average_floor": (0, "critical"),
    "class_floor": (0, "warning"),
}


@dataclass(frozen=True, kw_only=True)
class RuleSettings:
    threshold: NonNegativeFloat | None = None
    severity: Severity | None = None


@dataclass(frozen=True, kw_only=True)
class Selector:
    rule: Rule | None = None
    label: str | None = None

    def matches(self, rule: str, label: str | None) -> bool:
        return self.rule in (None, rule) and self.label in (None, label)


@dataclass(frozen=True, kw_only=True)
class Acceptance(Selector):
    """From this day on, the level that the matching open alerts have reached is the normal one."""

    on: date


@dataclass(frozen=True, kw_only=True)
class AlertSettings:
    rules: dict[Rule, RuleSettings] = field(default_factory=dict)
    mute: list[Selector] = field(default_factory=list)
    accept: list[Acceptance] = field(default_factory=list)

    def __post_init__(self) -> None:
        for rule in self.rules:
            if rule != "share_shift" and self.threshold(rule) > 1:
                raise InputError(f"the threshold of {rule} is a fraction: write 0.05 for 5%")

    def threshold(self, rule: Rule) -> float:
        chosen = self.rules.get(rule, RuleSettings()).threshold
        return DEFAULTS[rule][0] if chosen is None else chosen

    def severity(self, rule: Rule) -> Severity:
        return self.rules.get(rule, RuleSettings()).severity or DEFAULTS[rule][1]

    def is_muted(self, rule: Rule, label: str | None) -> bool:
        return any(selector.matches(rule, label) for selector in self.mute)


@dataclass(frozen=True, kw_only=True)
class CheckSettings:
    max_age_days: PositiveInt = 2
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
