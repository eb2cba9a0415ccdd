"""Display figures with alternative text, and sliders that redraw them.

`labextension/` gives both their accessible names in JupyterLab.
"""

import base64
import io
from collections.abc import Callable, Iterable
from typing import Any

lazy import ipywidgets
lazy import matplotlib.pyplot as plt
lazy import numpy as np
lazy from IPython.display import DisplayHandle, display
lazy from matplotlib.backends.backend_agg import FigureCanvasAgg
lazy from PIL import Image

# Rendered at a higher resolution than displayed, so that text is sharp on high-density screens.
RENDER_DPI, DISPLAY_DPI = 125, 95
# The JupyterLab extension identifies a slider by these two strings.
SLIDER_CLASS, SLIDER_CAPTION = "mlcourse-slider", "Run this cell in JupyterLab"


def show(alt: str, photo: bool = False) -> None:
    """Like `plt.show()`, with `alt` as the alternative text. `photo` stores a JPEG, not a PNG."""
    DisplayHandle().display(**_render_figure(alt, photo))


def slider(
    draw: Callable[..., object],
    alt: str,
    start: dict[str, Any] | None = None,
    photo: bool = False,
    **choices: Iterable[Any],
) -> None:
    """Show the figure that `draw` makes, with a slider for each keyword: `p=[1, 2, 3]`.

    A slider starts at its first value, unless `start` names another. The image is an ordinary
    output and not part of the widget, so it is saved with the notebook.
    """
    sliders = {
        name: _create_slider(name, list(values), (start or {}).get(name))
        for name, values in choices.items()
    }

    def render_selection() -> dict[str, Any]:
        draw(**{name: widget.value for name, widget in sliders.items()})
        return _render_figure(alt, photo)

    initial_output = render_selection()
    container = ipywidgets.VBox(list(sliders.values()))
    caption = f"{SLIDER_CAPTION} to move {' and '.join(sliders)} with a slider."
    display({**container._repr_mimebundle_(), "text/plain": caption}, raw=True)
    handle = DisplayHandle()
    handle.display(**initial_output)
    for widget in sliders.values():
        widget.observe(lambda _: handle.update(**render_selection()), names="value")


def _create_slider(name: str, values: list[Any], start: Any) -> ipywidgets.SelectionSlider:
    labels = [f"{value:g}" if isinstance(value, float) else str(value) for value in values]
    return ipywidgets.SelectionSlider(
        options=list(zip(labels, values)),
        value=values[0] if start is None else start,
        description=name.replace("_", " "),
        continuous_update=False,
        style={"description_width": "initial"},
        layout={"width": "28em"},
    ).add_class(SLIDER_CLASS)


def _render_figure(alt: str, photo: bool) -> dict[str, Any]:
    """Encode and close the current figure. Return the keyword arguments for `display`."""
    figure, image_format, buffer = plt.gcf(), "jpeg" if photo else "png", io.BytesIO()
    plt.close(figure)
    figure.set_dpi(RENDER_DPI)
    # `savefig` would draw twice, first for the layout, and would encode an unused alpha channel.
    canvas = FigureCanvasAgg(figure)
    canvas.draw()
    image = Image.fromarray(np.asarray(canvas.buffer_rgba()))
    options = {"quality": 85} if photo else {"compress_level": 1}
    image.convert("RGB").save(buffer, image_format, **options)
    mime_type = f"image/{image_format}"
    return {
        "obj": {mime_type: base64.b64encode(buffer.getvalue()).decode(), "text/plain": alt},
        "metadata": {mime_type: {"alt": alt, "width": round(figure.get_figwidth() * DISPLAY_DPI)}},
        "raw": True,
    }
