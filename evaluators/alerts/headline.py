"""What a model's history says of it as a whole: its headline, its advice, and the class to review."""

import json
from collections import defaultdict
from datetime import timedelta

import numpy as np

from evaluators.alerts.diagnosis.causes import Diagnosis
from evaluators.alerts.health.rhythm import RHYTHM_DAYS
from evaluators.alerts.health.troubles import ARRIVALS, record_model
from evaluators.alerts.review import choose_focus
from evaluators.alerts.rules.timeline import WEEK
from evaluators.config.alerts import SEVERITIES
from evaluators.labels.ids import POOLED
from evaluators.metrics.advice import advise
from evaluators.sql.schemas import Row
from evaluators.state.marks import Memos
from evaluators.state.run import Run
from evaluators.stats.class_days import ClassDays


def record_headline(run: Run, name: str, history: ClassDays, diagnoses: list[Diagnosis]) -> None:
    engine, days, headline = run.engine, history.days, history.headline_day(run.today)
    week = f"{engine.model_days(name, [headline or days[-1]], 'period_end')} and {POOLED} and period = '7d'"
    card: Row = next(iter(engine.rows(f"select * from fct_scorecard where {week}")), defaultdict(type(None)))
    model = run.project.models[name]
    if headline and (model.primary == "binary" or history.is_audited):
        advice = None
    elif headline:
        classes = engine.rows(f"select * from fct_class_metrics where {week}")
        advice = advise(card["macro_f1"], card["micro_f1"], classes)
    elif days[0] > history.last_mature_day:
        advice = f"No headline. Every day is provisional until {run.today + (days[0] - history.last_mature_day)}."
    else:
        labeled = np.flatnonzero(history.labeled_rows).tolist()
        advice = (
            f"No headline. {history.coverage.doubt(labeled[-1]) or 'Its labelled days are provisional.'}"
            if labeled
            else None
        )
    memos, well_labeled = Memos(engine, name), np.flatnonzero(history.is_well_labeled)
    arrivals = {
        "logged": [days[day] for day in np.flatnonzero(history.rows)[-RHYTHM_DAYS:]],
        "last_labeled": days[well_labeled[-1]] if len(well_labeled) else None,
        "label_backlog": history.label_backlog(run.today),
        "label_delay": history.label_delay,
    }
    memos.set(ARRIVALS, json.dumps(arrivals, default=str))
    facts: Row = {"first_day": days[0], "last_day": days[-1], "headline_day": headline, "advice": advice}
    facts |= {"shadow_versions": json.dumps(sorted(model.shadow_versions), ensure_ascii=False)}
    facts["positive_label"] = model.positive and run.scheme(name).class_of(model.positive, history.labels)
    facts |= _estimate_facts(run, name, history)
    record_model(run, name, facts)

    alerting = [d for d in diagnoses if d.incident.open_episodes and d.incident.severity != "info" and d.classes]
    worst = max(alerting, key=lambda d: (SEVERITIES.index(d.incident.severity), d.incident.opened), default=None)
    label, reason = (worst.classes[0], "alerting") if worst else (card["weakest_class"], "weakest")
    recent = [headline - timedelta(back) for back in range(WEEK)] if headline and label is not None else []
    choose_focus(run, name, label, reason, recent)


def _estimate_facts(run: Run, name: str, history: ClassDays) -> Row:
    engine = run.engine
    last = next((day for day in np.flatnonzero(history.rows)[::-1].tolist() if history.days[day] < run.today), None)
    if last is None or history.stands_alone[last]:
        return {"estimate_day": None, "is_audited": False}
    day = engine.model_days(name, [history.days[last]], "period_end")
    found = engine.rows(f"select period_end from fct_estimates where {day} and {POOLED} and basis <> 'labels' limit 1")
    return {
        "estimate_day": history.days[last] if found else None,
        "is_audited": bool(found) and history.is_audited,
    }
