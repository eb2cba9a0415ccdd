import pytest

from tools import audit, make_index
from tools.files import ROOT

PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]


def test_the_readme_and_its_figure_are_current():
    advice = "run python -m tools.make_index"
    assert (ROOT / "README.md").read_text(encoding="utf-8") == make_index.render_readme(), advice
    assert make_index.render_lesson_table() in make_index.render_readme()
    assert make_index.COVER.read_bytes() == make_index.extract_cover(), advice


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_in_the_docs_lead_somewhere(page):
    assert list(audit.find_broken_links(page.read_text(encoding="utf-8"), page)) == []
