import matplotlib.pyplot as plt
import pytest
from matplotlib.colors import to_hex

from course_lib import plots


@pytest.fixture
def ax():
    yield plots.figure("Title")
    plt.close("all")


def test_a_cluster_keeps_its_colour_when_another_is_empty(ax):
    plots.groups(ax, [[0, 0], [1, 1]], [0, 2])
    assert [to_hex(scatter.get_facecolor()[0]) for scatter in ax.collections] == [
        plots.BLUE,
        plots.GREEN,
    ]


def test_frames_removes_unused_subplots(ax):
    subplots = plots.frames(5, "Title", columns=3)
    assert subplots == subplots[0].figure.axes
    assert len(subplots) == 5


def test_bars_puts_the_first_value_on_top_and_keeps_duplicate_names(ax):
    plots.bars(ax, ["Adams", "Adams"], [3, 1], "speeches")
    assert ax.yaxis_inverted()
    assert [(bar.get_center()[1], bar.get_width()) for bar in ax.patches] == [(0, 3), (1, 1)]


def test_heatmap_text_contrasts_with_its_cell(ax):
    plots.heatmap(ax, [[-1e-9, 9]], ["row"], "ab", digits=1)
    assert [(t.get_text(), t.get_color()) for t in ax.texts] == [
        ("0.0", plots.INK),
        ("9.0", "white"),
    ]


def test_arrow_extends_the_axis_limits(ax):
    plots.arrow(ax, (30, -40))
    assert ax.get_xlim()[1] >= 30
    assert ax.get_ylim()[0] <= -40
