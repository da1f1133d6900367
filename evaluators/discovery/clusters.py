"""Finding, in a sample of vectors, the dense groups that the reference has nothing like."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.stats import hypergeom
from sklearn.cluster import DBSCAN
from sklearn.neighbors import NearestNeighbors

from evaluators.errors import InputError

Vectors = NDArray[np.float64]
NEIGHBOURS = 5
# Percentiles of the reference rows' distances to their own fifth neighbours, so no default has a unit.
NOVEL_PERCENTILE = 90
EPS_PERCENTILE = 80
# Of a class's radius. In few dimensions a large reference lies far closer together than a new class does.
EPS_FLOOR = 0.3
MIN_SIGMAS = 2
CHANCE = 0.001


@dataclass(frozen=True)
class Cluster:
    members: list[int]  # places in the sample, nearest the centre first
    centre: list[float]
    reach: list[float]  # the RMS radius, in each feature's own unit
    nearest_class: str
    separation: float


class KnownSpace:
    """Where the reference's rows lie. With `rescale`, each feature is measured in its range there."""

    def __init__(self, vectors: Vectors, labels: Sequence[str], rescale: bool = False) -> None:
        ranges = np.ptp(vectors, axis=0)
        self._units = np.where(ranges > 0, ranges, 1.0) if rescale else np.ones_like(ranges)
        self._rows, self._labels = vectors / self._units, np.array(labels)
        self._classes = {label: self._rows[self._labels == label] for label in sorted(set(labels))}
        # Repeated rows would put the neighbours at distance 0.
        distinct = list({row.tobytes(): place for place, row in enumerate(self._rows)}.values())
        if len(distinct) <= 2 * NEIGHBOURS:
            raise InputError(f"The reference has only {len(distinct)} different vectors, which is too few.")
        self._index, self._indexed_labels = _index(self._rows[distinct]), self._labels[distinct]
        spacing = self._index.kneighbors()[0][:, -1]
        self._far, usual = np.percentile(spacing, [NOVEL_PERCENTILE, EPS_PERCENTILE])
        self._eps = max(usual, EPS_FLOOR * np.median([_radius(rows) for rows in self._classes.values()]))

    @property
    def width(self) -> int:
        return len(self._units)

    def new_clusters(self, vectors: Vectors, min_support: int) -> list[Cluster]:
        """The largest first."""
        found = self._clusters(vectors / self._units, min_support) if len(vectors) else []
        return sorted(found, key=lambda cluster: -len(cluster.members))

    def _clusters(self, sample: Vectors, min_support: int) -> Iterator[Cluster]:
        distances, neighbours = self._index.kneighbors(sample)
        beside = self._indexed_labels[neighbours[:, 0]]
        novel = np.flatnonzero(distances[:, -1] > self._far)
        if len(novel) < min_support:
            return
        groups = DBSCAN(eps=self._eps, min_samples=NEIGHBOURS, algorithm="brute").fit_predict(sample[novel])
        for group in np.flatnonzero(np.bincount(groups[groups >= 0]) >= min_support):
            members = novel[groups == group]
            centre = sample[members].mean(axis=0)
            separation, nearest = min((_sigmas(centre, rows), label) for label, rows in self._classes.items())
            if separation > MIN_SIGMAS and self._chance(sample, members, beside) < CHANCE:
                offsets = np.linalg.norm(sample[members] - centre, axis=1)
                radius = max(_radius(sample[members]), self._eps)
                yield Cluster(
                    members[np.argsort(offsets, kind="stable")].tolist(),
                    (centre * self._units).tolist(),
                    (radius * self._units).tolist(),
                    nearest,
                    separation,
                )

    def _chance(self, sample: Vectors, members: NDArray[np.intp], beside: NDArray[np.str_]) -> float:
        """Fisher's exact test that the place is no busier now than in the reference.

        A sample that outnumbers the reference makes the fringe of a known class look dense. Only the
        classes beside the cluster are counted, so that a class that has merely grown does not pass.
        """
        classes = np.unique(beside[members])
        live, known = np.isin(beside, classes).sum(), self._rows[np.isin(self._labels, classes)]
        there = (_index(sample[members]).kneighbors(known, 1)[0] <= self._eps).sum()
        return float(hypergeom.sf(len(members) - 1, live + len(known), len(members) + there, live))


def _index(rows: Vectors) -> NearestNeighbors:
    return NearestNeighbors(n_neighbors=NEIGHBOURS, algorithm="brute").fit(rows)


def _radius(rows: Vectors) -> float:
    return float(np.sqrt(rows.var(axis=0).sum()))


def _sigmas(centre: Vectors, rows: Vectors) -> float:
    """How far a centre is from a class's, in the class's standard deviations along the line between them."""
    line = centre - rows.mean(axis=0)
    spread = float((rows @ line).std())
    return float(line @ line) / spread if spread else np.inf if line.any() else 0.0
