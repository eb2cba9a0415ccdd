"""A lesson's turns and folded cells, as a learner meets them in JupyterLab."""

from playwright.sync_api import expect

LESSON = "notebooks/01_euclidean_distance.ipynb"


def test_learner_solves_a_turn_while_its_solution_stays_folded(lab, page):
    lab.open_and_run_all(page, LESSON)
    expect(page.get_by_text("01.T3: not attempted.")).to_be_visible()
    expect(page.get_by_text("Solution to 01.T1")).to_be_visible()
    expect(page.get_by_text("np.sqrt(np.sum(differences**2))")).to_be_hidden()

    editor = page.locator(".jp-CodeCell .cm-content", has_text="def my_compute_euclidean")
    for expression, reply in [
        ("np.sum((a - b) ** 2)", "This is the squared distance."),
        ("compute_euclidean(a, b)", "asks you to write that part yourself"),
        ("np.sqrt(np.sum((a - b) ** 2))", "01.T1: correct."),
    ]:
        definition = f"def my_compute_euclidean(a, b): return {expression}"
        lab.replace_and_run(page, editor, f'{definition}\ncheck("01.T1", my_compute_euclidean)')
        expect(page.get_by_text(reply)).to_be_visible()

    lab.replace_and_run(page, editor, '# def my_compute_euclidean\ncheck("01.T1", misspelt)')
    expect(page.get_by_text("misspelt is not defined yet.")).to_be_visible()
