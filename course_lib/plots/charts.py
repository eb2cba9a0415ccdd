"""Chart helpers that several lessons use."""

import math
from collections.abc import Iterable, Sequence
from typing import Any

lazy import matplotlib.pyplot as plt
lazy import numpy as np
lazy from matplotlib.axes import Axes
lazy from numpy.typing import ArrayLike

from course_lib.plots.style import BLUE, COLOURS, INK, MARKERS


def frames(
    count: int, title: str, columns: int | None = None, height: float = 3.4, share: bool = False
) -> list[Axes]:
    """Create a figure of `count` subplots. `height` is in inches per row; `share` links axes."""
    columns = columns or count
    row_count = math.ceil(count / columns)
    fig = plt.figure(figsize=(9, height * row_count))
    fig.suptitle(title)
    grid = fig.subplots(row_count, columns, sharex=share, sharey=share, squeeze=False)
    for unused_axes in grid.flat[count:]:
        unused_axes.remove()
    return list(grid.flat[:count])


def figure(title: str, height: float = 4, projection: str | None = None) -> Axes:
    """Create a figure of one subplot. `title` should state the figure's conclusion."""
    fig = plt.figure(figsize=(7, height))
    fig.suptitle(title)
    return fig.add_subplot(projection=projection)


def plane(ax: Axes, xlabel: str = "x", ylabel: str = "y", **settings: Any) -> None:
    """Draw a grid with an equal aspect ratio, so that distances are not distorted."""
    ax.set(xlabel=xlabel, ylabel=ylabel, aspect="equal", **settings)
    ax.grid(True)


def label_points(
    ax: Axes,
    points: ArrayLike,
    names: Iterable[object],
    colour: Any = BLUE,
    offset: tuple[float, float] = (6, 6),
) -> None:
    """Scatter `points` and annotate them with `names`. `offset` is in typographic points."""
    points = np.asarray(points)
    ax.scatter(points[:, 0], points[:, 1], color=colour, s=50, zorder=3)
    alignment = "left" if offset[0] >= 0 else "right"
    for name, point in zip(names, points, strict=True):
        ax.annotate(str(name), point, xytext=offset, textcoords="offset points", ha=alignment)


def groups(
    ax: Axes,
    points: ArrayLike,
    labels: ArrayLike,
    centres: ArrayLike | None = None,
    legend: bool = False,
    size: float = 18,
) -> None:
    """Scatter `points` with one colour and marker per label, and a cross on each of `centres`.

    An integer label has the same colour in every subplot, even if other labels are absent.
    """
    points, labels = np.asarray(points), np.asarray(labels)
    for rank, label in enumerate(np.unique(labels)):
        style_index = (label if labels.dtype.kind in "iu" else rank) % len(COLOURS)
        ax.scatter(
            points[labels == label, 0],
            points[labels == label, 1],
            color=COLOURS[style_index],
            marker=MARKERS[style_index],
            s=size,
            alpha=0.8,
            linewidths=0,
            label=str(label),
        )
    if centres is not None:
        x, y = np.transpose(centres)
        ax.scatter(x, y, marker="X", s=130, c=INK, edgecolors="white", zorder=4)
    if legend:
        ax.legend()


def arrow(
    ax: Axes, tip: ArrayLike, name: str = "", colour: str = BLUE, tail: ArrayLike = (0, 0)
) -> None:
    """Draw a vector from `tail` to `tip`, with `name` at its tip."""
    ends = np.array([tail, tip], dtype=float)
    style = {"arrowstyle": "-|>", "color": colour, "linewidth": 2, "shrinkA": 0, "shrinkB": 0}
    ax.annotate("", tuple(ends[1]), tuple(ends[0]), arrowprops=style, annotation_clip=False)
    ax.annotate(name, tuple(ends[1]), xytext=(5, 5), textcoords="offset points", color=colour)
    ax.update_datalim(ends)
    ax.autoscale_view()


def bars(
    ax: Axes, names: Iterable[object], values: ArrayLike, xlabel: str, colour: Any = BLUE
) -> None:
    """Draw a horizontal bar chart, with the first of `values` at the top."""
    labels = [str(name) for name in names]
    ax.barh(range(len(labels)), np.asarray(values), color=colour, tick_label=labels)
    ax.set(xlabel=xlabel, ylim=(len(labels) - 0.4, -0.6))
    ax.tick_params(axis="y", length=0)


def heatmap(
    ax: Axes,
    table: ArrayLike,
    rows: Sequence[object],
    columns: Sequence[object],
    digits: int = 2,
    cmap: str = "Blues",
    **limits: Any,
) -> None:
    """Draw `table` as a heatmap with each value in its cell. `limits` are vmin and vmax."""
    table = np.asarray(table, dtype=float)
    image = ax.imshow(table, cmap=cmap, aspect="auto", **limits)
    brightness = image.to_rgba(table)[..., :3] @ [0.3, 0.6, 0.1]
    for (row, column), value in np.ndenumerate(table):
        colour = "white" if brightness[row, column] < 0.5 else INK
        ax.text(column, row, f"{value:z,.{digits}f}", ha="center", va="center", color=colour)
    ax.set_xticks(range(len(columns)), [str(name) for name in columns])
    ax.set_yticks(range(len(rows)), [str(name) for name in rows])
    ax.tick_params(length=0)
    ax.spines[:].set_visible(False)
