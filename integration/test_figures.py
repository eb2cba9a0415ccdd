"""Figures and sliders in JupyterLab: accessible names, and the state after a reload or restart."""

import re

import nbformat
import pytest
from nbclient import NotebookClient
from playwright.sync_api import expect

SOURCE = """
from course_lib import plots

plots.figure("A photograph")
plots.show('A "photograph" <b>as text</b>.', photo=True)
plots.slider(
    lambda first_year: plots.figure(str(first_year)),
    "The year.",
    first_year=range(1790, 1900),
    start={"first_year": 1862},
)
"""
CAPTION = "Run this cell in JupyterLab to move first_year with a slider."


@pytest.fixture
def notebook_page(page, lab, request):
    """The page, with an executed and untrusted notebook open and its kernel idle."""
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(SOURCE)])
    notebook.metadata.kernelspec = {"name": "python3", "display_name": "Python 3"}
    NotebookClient(notebook, store_widget_state=False).execute()
    file_name = f"{request.node.name}.ipynb"
    nbformat.write(notebook, lab.workspace / file_name)
    page.set_viewport_size({"width": 1300, "height": 1600})
    lab.open_notebook(page, file_name)
    return page


def wait_until_idle(page):
    expect(page.get_by_text(re.compile(r"Python 3.*\| Idle"))).to_be_visible()


def run_menu_command(page, menu, command):
    page.get_by_role("menuitem", name=menu, exact=True).click()
    page.locator(f'.lm-Menu [data-command="{command}"]').click()


def get_slider(page):
    return page.get_by_role("slider", name="first year", exact=True)


def run_cell_and_move_slider(page):
    """Assert that a key press changes both the announced value and the figure."""
    run_menu_command(page, "Run", "runmenu:run-all")
    slider, figure = get_slider(page), page.get_by_role("img", name="The year.")
    expect(slider).to_have_attribute("aria-valuetext", "1862")
    initial_image = figure.get_attribute("src")
    slider.press("ArrowRight")
    expect(slider).to_have_attribute("aria-valuetext", "1863")
    expect(figure).not_to_have_attribute("src", initial_image)


def expect_caption_instead_of_slider(page):
    expect(page.locator(".jp-OutputArea").get_by_text(CAPTION)).to_be_visible()
    expect(page.locator(".noUi-handle")).to_have_count(0)
    expect(page.get_by_role("img", name="The year.")).to_be_visible()


def test_stored_figures_have_alt_text(notebook_page):
    photograph = notebook_page.get_by_role("img", name='A "photograph" <b>as text</b>.')
    expect(photograph).to_be_visible()
    expect_caption_instead_of_slider(notebook_page)


def test_slider_is_replaced_by_its_caption_after_reload(notebook_page):
    page = notebook_page
    run_cell_and_move_slider(page)
    run_menu_command(page, "File", "docmanager:save")
    expect(page.locator(".lm-TabBar-tab.jp-mod-dirty")).to_have_count(0)
    page.reload()
    wait_until_idle(page)
    expect_caption_instead_of_slider(page)
    run_cell_and_move_slider(page)


def test_slider_is_replaced_by_its_caption_after_kernel_restart(notebook_page):
    page = notebook_page
    run_cell_and_move_slider(page)
    run_menu_command(page, "Kernel", "kernelmenu:restart")
    page.locator(".jp-Dialog .jp-mod-accept").click()
    expect_caption_instead_of_slider(page)
    wait_until_idle(page)
    run_cell_and_move_slider(page)


def test_slider_is_replaced_by_its_caption_after_kernel_shutdown(notebook_page):
    run_cell_and_move_slider(notebook_page)
    run_menu_command(notebook_page, "Kernel", "kernelmenu:shutdown")
    expect_caption_instead_of_slider(notebook_page)
