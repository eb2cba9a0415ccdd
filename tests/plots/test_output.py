import base64
import io
import subprocess
import sys

import ipywidgets
import matplotlib.pyplot as plt
import pytest
from IPython.core import display_functions
from PIL import Image

from course_lib import plots
from course_lib.plots import output


@pytest.fixture
def displayed(monkeypatch):
    calls = []

    def record(data, **options):
        calls.append({"data": data, **options})

    monkeypatch.setattr(display_functions, "display", record)
    monkeypatch.setattr(output, "display", record)
    return calls


@pytest.mark.parametrize(("photo", "image_format"), [(False, "png"), (True, "jpeg")])
def test_show_stores_one_image_with_alt_text(displayed, photo, image_format):
    plots.figure("A line").plot([0, 1])
    plots.show("It rises.", photo=photo)
    (call,) = displayed
    image = Image.open(io.BytesIO(base64.b64decode(call["data"][f"image/{image_format}"])))
    assert image.format.lower() == image_format
    assert (
        call["data"]["text/plain"]
        == call["metadata"][f"image/{image_format}"]["alt"]
        == "It rises."
    )
    assert plt.get_fignums() == []


def test_show_draws_the_same_pixels_as_savefig(displayed):
    def draw():
        left, right = plots.frames(2, "Two subplots")
        plots.groups(left, [[0, 0], [1, 3]], [0, 1], legend=True)
        plots.plane(left)
        plots.bars(right, ["a long label", "b"], [1, 2], "count")

    buffer = io.BytesIO()
    with plt.rc_context():
        plots.use_style()
        draw()
        plt.savefig(buffer, dpi=output.RENDER_DPI)
        plt.close()
        draw()
        plots.show("Two subplots.")
    actual = Image.open(io.BytesIO(base64.b64decode(displayed[0]["data"]["image/png"])))
    assert actual.tobytes() == Image.open(buffer).convert("RGB").tobytes()


def test_moving_a_slider_redraws_the_same_output(displayed, monkeypatch):
    sliders, drawn = [], []
    box = ipywidgets.VBox
    monkeypatch.setattr(ipywidgets, "VBox", lambda children: sliders.extend(children) or box())

    def draw(k, m):
        drawn.append((k, m))
        plots.figure(f"k = {k}")

    plots.slider(draw, "Words.", k=range(1, 5), m=[0.5, 2.0], start={"k": 3})
    sliders[0].value = 4
    _, first, second = displayed
    assert drawn == [(3, 0.5), (4, 0.5)]
    assert second["update"]
    assert second["display_id"] == first["display_id"]
    assert second["data"]["image/png"] != first["data"]["image/png"]


def test_use_style_imports_neither_pyplot_nor_ipywidgets():
    script = "import sys; from course_lib import plots; plots.use_style(); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert "matplotlib" in modules
    assert not {"matplotlib.pyplot", "ipywidgets"} & set(modules)
