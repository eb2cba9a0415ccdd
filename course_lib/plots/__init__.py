"""Plot style, chart helpers, and notebook output with alternative text and sliders."""

from course_lib.plots.charts import (
    arrow,
    bars,
    figure,
    frames,
    groups,
    heatmap,
    label_points,
    plane,
)
from course_lib.plots.output import show, slider
from course_lib.plots.style import (
    BLUE,
    COLOURS,
    GREEN,
    GREY,
    INK,
    MARKERS,
    ORANGE,
    PINK,
    RED,
    SKY,
    use_style,
)

__all__ = [
    "BLUE",
    "COLOURS",
    "GREEN",
    "GREY",
    "INK",
    "MARKERS",
    "ORANGE",
    "PINK",
    "RED",
    "SKY",
    "arrow",
    "bars",
    "figure",
    "frames",
    "groups",
    "heatmap",
    "label_points",
    "plane",
    "show",
    "slider",
    "use_style",
]
