"""A made-up shop's four classifiers, with ten weeks of seeded logs and three planted incidents."""

from collections.abc import Mapping
from datetime import UTC, date, datetime, timedelta
from pathlib import Path

import numpy as np
import pandas as pd

from evaluators.demo.extras import attributions, business_figures, embeddings
from evaluators.errors import InputError

DAYS = 70
SEED = 2027
EMBEDDED_FROM = 48
SETTINGS = Path(__file__).with_name("classwatch.yml")
# Each class has its share of the traffic, its recall, and the class that it is most often taken for.
Classes = Mapping[str, tuple[float, float, str]]
CATALOGUE: dict[tuple[str, str], Classes] = {
    ("clothing", "tops"): {"t-shirt": (18, 0.95, "hoodie"), "hoodie": (9, 0.9, "t-shirt")},
    ("clothing", "shoes"): {"sneakers": (13, 0.94, "boots"), "boots": (4, 0.86, "sneakers")},
    ("electronics", "devices"): {"phone": (14, 0.97, "tablet"), "tablet": (4, 0.88, "phone")},
    ("electronics", "accessories"): {
        "charger": (9, 0.92, "cable"),
        "headphones": (6, 0.93, "charger"),
        "cable": (1.5, 0.87, "charger"),
    },
    ("home", "kitchen"): {"cookware": (8, 0.92, "tableware"), "tableware": (4, 0.85, "cookware")},
    ("home", "decor"): {"lamp": (3, 0.86, "candle"), "candle": (1.5, 0.8, "lamp")},
}
PRODUCTS: Classes = {label: traits for family in CATALOGUE.values() for label, traits in family.items()}
TICKETS: Classes = {
    "delivery": (34, 0.93, "refund"),
    "refund": (24, 0.89, "payment"),
    "login": (16, 0.95, "fraud"),
    "payment": (13, 0.86, "refund"),
    "sizing": (9, 0.88, "refund"),
    "fraud": (3, 0.74, "payment"),
}
RETURNS: Classes = {
    "wrong_size": (40, 0.92, "changed_mind"),
    "changed_mind": (26, 0.83, "wrong_size"),
    "damaged": (16, 0.88, "not_as_described"),
    "not_as_described": (12, 0.76, "changed_mind"),
    "arrived_late": (6, 0.72, "changed_mind"),
}


def write_shop(folder: Path) -> Path:
    """Write the project, with logs that end yesterday, and return its settings file."""
    config = folder / SETTINGS.name
    is_demo = config.is_file() and config.read_text(encoding="utf-8").startswith(_first_line())
    if folder.exists() and not is_demo and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"{folder} is not empty, and is left as it is. Name a new folder for the demo.")
    if is_demo:
        return config
    for name in ("logs/products", "logs/tickets", "labels/tickets", "logs/returns", "logs/risk", "labels/risk"):
        (folder / name).mkdir(parents=True)
    # The optional inputs draw from a stream of their own, so that changing them moves no incident.
    random, extra = np.random.default_rng(SEED), np.random.default_rng(SEED + 1)
    days = [datetime.now(UTC).date() - timedelta(DAYS - number) for number in range(DAYS)]
    _write_products(folder, random, extra, days)
    _write_tickets(folder, random, extra, days)
    _write_returns(folder, random, days)
    _write_risk(folder, np.random.default_rng(SEED + 2), days)
    settings = SETTINGS.read_text(encoding="utf-8").replace("EMBEDDED_FROM", str(days[EMBEDDED_FROM]))
    config.write_text(settings, encoding="utf-8")
    return config


def _first_line() -> str:
    return SETTINGS.read_text(encoding="utf-8").splitlines()[0]


def _truth(random: np.random.Generator, classes: Classes, day: date, number: int, rows: int) -> pd.DataFrame:
    """A day's rows, with the volume and the class mix wobbling a little as real ones do."""
    size = int(rows * (0.8 if number % 7 > 4 else 1) * random.lognormal(0, 0.05))
    shares = np.array([share for share, _, _ in classes.values()]) * random.lognormal(0, 0.03, len(classes))
    return pd.DataFrame(
        {
            "prediction_id": number * 100_000 + np.arange(size),
            "predicted_at": pd.Timestamp(day, tz="UTC")
            + pd.to_timedelta(np.sort(random.integers(86_400, size=size)), "s"),
            "true_label": random.choice(list(classes), size, p=shares / shares.sum()),
        }
    )


def _predict(
    random: np.random.Generator, classes: Classes, known: Classes, truth: pd.Series[str], errors: object = 1.0
) -> pd.Series[str]:
    """`errors` scales the error rate. Most errors go to the usual neighbour, and the rest anywhere."""
    miss_rate = truth.map({label: 1 - recall for label, (_, recall, _) in classes.items()}).to_numpy(
        float
    ) * np.asarray(errors)
    neighbour = truth.map({label: other for label, (_, _, other) in classes.items()})
    shares = np.array([share for share, _, _ in known.values()])
    anywhere = pd.Series(random.choice(list(known), len(truth), p=shares / shares.sum()))
    return truth.where(
        random.random(len(truth)) >= miss_rate, neighbour.where(random.random(len(truth)) < 0.7, anywhere)
    )


def _write_reference(path: Path, classes: Classes) -> None:
    counts = {"label": list(classes), "count": [int(share * 500) for share, _, _ in classes.values()]}
    pd.DataFrame(counts).to_csv(path, index=False)


def _write_products(folder: Path, random: np.random.Generator, extra: np.random.Generator, days: list[date]) -> None:
    _write_reference(folder / "products_train.csv", PRODUCTS)
    parents = {top: "" for top, _ in CATALOGUE} | {family: top for top, family in CATALOGUE}
    parents |= {label: family for (_, family), classes in CATALOGUE.items() for label in classes}
    pd.DataFrame({"label": list(parents), "parent": list(parents.values())}).to_csv(
        folder / "products_taxonomy.csv", index=False
    )
    accuracy = []
    for number, day in enumerate(days):
        log = _truth(random, PRODUCTS, day, number, 9000)
        size, truth = len(log), log["true_label"]
        log["region"] = random.choice(["amer", "emea", "apac"], size, p=[0.4, 0.3, 0.3])
        # Most cables are listed from apac, so losing them there sinks the class.
        log.loc[(truth == "cable") & (random.random(size) < 0.8), "region"] = "apac"
        log["model_version"] = np.where((number >= 28) & (random.random(size) < 0.5), "v2", "v1")
        log["brand"] = random.choice(
            np.array(["Aster", "Birch", "Cobalt", "Dune", None]), size, p=[0.3, 0.3, 0.2, 0.18, 0.02]
        )
        log["title"] = pd.Series(random.choice(["Classic", "Compact", "Everyday", "Pro", "Travel"], size)) + " " + truth
        log["predicted_label"] = _predict(
            random, PRODUCTS, PRODUCTS, truth, np.where(log["model_version"] == "v2", 0.85, 1)
        )
        broken = (number >= 62) & (truth == "cable") & (log["region"] == "apac") & (random.random(size) < 0.95)
        log.loc[broken, ["predicted_label", "brand"]] = ["charger", None]
        log.join(attributions(extra, log)).to_parquet(folder / f"logs/products/{day}.parquet", index=False)
        accuracy.append(float((log["predicted_label"] == truth).mean()))
    business_figures(extra, days, accuracy).to_csv(folder / "products_kpis.csv", index=False)


def _write_tickets(folder: Path, random: np.random.Generator, extra: np.random.Generator, days: list[date]) -> None:
    topics = pd.Series([topic for topic, (share, _, _) in TICKETS.items() for _ in range(int(share * 50))])
    training = pd.DataFrame({"label": topics, "embedding": embeddings(extra, topics)})
    training.to_csv(folder / "tickets_train.csv", index=False)
    labels = []
    for number, day in enumerate(days):
        classes = {**TICKETS, "gift_card": (4, 0.0, "payment")} if number >= 55 else TICKETS
        log = _truth(random, classes, day, number, 1500)
        log["channel"] = random.choice(["chat", "email"], len(log), p=[0.65, 0.35])
        wait = pd.to_timedelta(random.integers(600, 3 * 86_400, len(log)), "s")
        # Agents find no topic that fits these tickets, and leave them unlabelled.
        is_nameless = (number >= 50) & (extra.random(len(log)) < 0.02)
        if number >= EMBEDDED_FROM:
            log["embedding"] = embeddings(extra, log["true_label"].mask(is_nameless, "subscription"))
        labels.append(log[["prediction_id", "true_label"]].assign(labeled_at=log["predicted_at"] + wait)[~is_nameless])
        versions = {"v1": 1.0, "v2": 0.8} if number >= 42 else {"v1": 1.0}
        scored = [
            log.assign(
                model_version=version,
                predicted_label=_predict(random, classes, TICKETS, log["true_label"], errors).replace(
                    "gift_card", "payment"
                ),
            )
            for version, errors in versions.items()
        ]
        pd.concat(scored).drop(columns="true_label").to_csv(folder / f"logs/tickets/{day}.csv", index=False)
    _write_labels(folder / "labels/tickets", pd.concat(labels), days)


def _write_returns(folder: Path, random: np.random.Generator, days: list[date]) -> None:
    _write_reference(folder / "returns_train.csv", RETURNS)
    for number, day in enumerate(days):
        classes = {**RETURNS, "arrived_late": (24, *RETURNS["arrived_late"][1:])} if number >= 60 else RETURNS
        log = _truth(random, classes, day, number, 1200)
        log["predicted_label"] = _predict(random, classes, RETURNS, log["true_label"])
        log.to_json(folder / f"logs/returns/{day}.jsonl", orient="records", lines=True, date_format="iso")


def _write_risk(folder: Path, random: np.random.Generator, days: list[date]) -> None:
    chargebacks, share, separation = [], 0.02, 3.2
    for number, day in enumerate(days):
        log = _truth(random, {"fraud": (share, 0, ""), "legitimate": (1 - share, 0, "")}, day, number, 3000)
        is_fraud = log["true_label"] == "fraud"
        # These are the true log-odds, so the score is calibrated.
        evidence = separation * random.normal(separation * (is_fraud - 0.5)) + np.log(share / (1 - share))
        log["fraud_score"] = 1 / (1 + np.exp(-evidence))
        log.drop(columns="true_label").to_parquet(folder / f"logs/risk/{day}.parquet", index=False)
        wait = pd.to_timedelta(random.integers(86_400, 10 * 86_400, len(log)), "s")
        chargebacks.append(log[["prediction_id", "true_label"]].assign(labeled_at=log["predicted_at"] + wait)[is_fraud])
    _write_labels(folder / "labels/risk", pd.concat(chargebacks), days)


def _write_labels(folder: Path, given: pd.DataFrame, days: list[date]) -> None:
    for when, batch in given.groupby(given["labeled_at"].dt.date):
        if when in days:
            batch.to_csv(folder / f"{when}.csv", index=False)
