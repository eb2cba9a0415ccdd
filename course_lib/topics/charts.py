"""Compute the data of the report's charts: the timelines, and the map of topics."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from course_lib.distance import pairwise
from course_lib.embedding import PCA
from course_lib.features import normalize

MAX_PERIODS = 48
PERIODS = (  # pandas frequency, unit, label format
    ("D", "day", "%d %b %Y"),
    ("W", "week", "%d %b %Y"),
    ("M", "month", "%b %Y"),
    ("Q", "quarter", "%b %Y"),
    ("Y", "year", "%Y"),
)


class Timeline(NamedTuple):
    """Counts with a row for each period, labelled by its start, and a column for each topic."""

    counts: pd.DataFrame
    unit: str


def find_main_span(dates: pd.Series) -> tuple[pd.Timestamp, pd.Timestamp]:
    """Return the shortest interval that contains 90% of the dates that are not missing."""
    ordered = pd.DatetimeIndex(dates.dropna()).sort_values()
    excluded_count = len(ordered) // 10
    starts, ends = ordered[: excluded_count + 1], ordered[-excluded_count - 1 :]
    shortest = (ends - starts).argmin()
    return starts[shortest], ends[shortest]


def timeline(dates: pd.Series, labels: np.ndarray) -> Timeline | None:
    """Count messages by period and topic, or return None if the dates span less than two days.

    Dates further from the main span than a quarter of its length are excluded as outliers.
    """
    dates = dates.dt.tz_localize(None)
    if dates.isna().all():
        return None
    start, end = find_main_span(dates)
    margin = max((end - start) / 4, pd.Timedelta(weeks=4))
    first, last = dates[dates.between(start - margin, end + margin)].agg(["min", "max"])
    if first.date() == last.date():
        return None
    for frequency, unit, label_format in PERIODS:  # noqa: B007 - the last values are used below
        if len(periods := pd.period_range(first, last, freq=frequency)) <= MAX_PERIODS:
            break
    rows = periods.get_indexer(dates.dt.to_period(frequency))
    is_counted = (rows >= 0) & (labels > 0)
    counts = np.zeros((len(periods), labels.max()), dtype=int)
    np.add.at(counts, (rows[is_counted], labels[is_counted] - 1), 1)
    names = [max(time, first).strftime(label_format).lstrip("0") for time in periods.start_time]
    return Timeline(pd.DataFrame(counts, names, range(1, labels.max() + 1)), unit)


def compute_map(centres: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """Return a circle (x, y, radius) for each topic, with an area proportional to its size.

    PCA gives the initial layout, and stress majorisation fits it to the centres' distances.
    """
    radii = np.sqrt(sizes / sizes.sum()) * 0.27
    directions = normalize(centres)
    targets = pairwise(directions)
    # In many dimensions all distances are similar, so the cube amplifies their differences.
    targets = 0.7 * (targets / (targets.max() or 1)) ** 3
    positions = 1e-3 * np.random.default_rng(0).standard_normal((len(sizes), 2))
    if min(directions.shape) > 2:
        positions += PCA(2).fit_transform(directions)
    for _ in range(100):
        positions = _compute_repulsion(positions, targets) / len(sizes)
    if len(positions) > 1:
        positions = PCA(2).fit_transform(positions)  # makes the long axis horizontal
    min_distances = np.add.outer(*[np.maximum(radii, 0.05)] * 2) + 0.015
    for _ in range(200):  # separate overlapping circles
        positions += (
            _compute_repulsion(positions, np.maximum(min_distances - pairwise(positions), 0)) / 4
        )
    return np.column_stack([positions, radii])


def _compute_repulsion(positions: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """For each point i, sum over j the vector of length lengths[i, j] that points from j to i."""
    offsets = positions[:, None] - positions
    distances = np.linalg.norm(offsets, axis=2)
    return np.einsum("ijk,ij->ik", offsets, lengths / np.maximum(distances, 1e-9))
