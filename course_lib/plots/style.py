"""Colours, markers and rcParams shared by every figure."""

lazy import matplotlib as mpl
lazy from matplotlib.rcsetup import cycler

# Okabe and Ito's colours, which stay distinct under the common kinds of colour blindness.
BLUE, ORANGE, GREEN, PINK, SKY, RED = (
    "#0072b2",
    "#e69f00",
    "#009e73",
    "#cc79a7",
    "#56b4e9",
    "#d55e00",
)
INK, GREY = "#222222", "#999999"
COLOURS = (BLUE, ORANGE, GREEN, PINK, SKY, RED, INK, "#c9b800", "#332288", GREY)

# One marker for each colour, so that groups are also distinct in greyscale.
MARKERS = ("o", "^", "s", "D", "v", "P", "<", ">", "p", "h")


def use_style() -> None:
    """Apply the course's style to Matplotlib's rcParams."""
    mpl.rcParams.update(
        {
            "figure.figsize": (7, 4),
            "figure.constrained_layout.use": True,
            "figure.titlesize": 12,
            "figure.titleweight": "bold",
            "font.size": 10,
            "axes.titlesize": 11,
            "axes.prop_cycle": cycler(color=COLOURS),
            "axes.spines.top": False,
            "axes.spines.right": False,
            "axes.axisbelow": True,
            "grid.color": "#e6e6e6",
            "legend.edgecolor": "#bbbbbb",  # separates the legend's markers from the data
            "legend.fontsize": 9,
            "image.cmap": "viridis",
        }
    )
