"""Printable papers, and their separate answer keys, as self-contained HTML."""

from functools import cache

from course_lib.rendering import render_page
from mlcourse.problems import Problem
from mlcourse.quiz_markup import format_prompt, render_for_paper
from mlcourse.quiz_variants import Quiz, compute_interval


def render_papers(quiz: Quiz) -> dict[str, str]:
    """Map relative paths to pages: one for each variant, and one that prints them all."""
    papers = quiz.papers
    selections = {paper.number: [paper] for paper in papers} | {"all": papers}
    render_html = cache(render_for_paper)
    return {
        f"{directory}/{name}.html": render_page(
            template,
            title=quiz.title,
            papers=selection,
            render_html=render_html,
            format_prompt=format_prompt,
            format_response=_format_response,
        )
        for directory, template in [("papers", "quiz_paper.html"), ("answers", "quiz_key.html")]
        for name, selection in selections.items()
    }


def _format_response(problem: Problem, value: float | str, with_tolerance: bool = False) -> str:
    if isinstance(value, str):
        return f"({value})"
    interval = compute_interval(problem, value)
    if with_tolerance and interval.tolerance:
        return f"{interval.value:f} ± {interval.tolerance:f}"
    return f"{interval.value:f}"
