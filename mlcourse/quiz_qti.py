"""Export a quiz as a QTI 1.2 archive, in the dialect that Canvas imports."""

from course_lib.files import create_zip_archive
from course_lib.rendering import render_page
from mlcourse.problems import Problem
from mlcourse.quiz_markup import format_prompt, render_for_platform
from mlcourse.quiz_variants import Quiz, compute_interval


def create_qti_archive(quiz: Quiz) -> bytes:
    """A group for each question, from which Canvas picks one variant for each student."""
    identifier = f"mlcourse_{quiz.code}"
    assessment = render_page(
        "quiz_assessment.xml",
        quiz=quiz,
        identifier=identifier,
        render_html=_render_html,
        format_prompt=format_prompt,
        format_mistakes=_format_mistakes,
        compute_interval=compute_interval,
    )
    files = {
        "imsmanifest.xml": render_page("quiz_manifest.xml", identifier=identifier),
        f"{identifier}/{identifier}.xml": assessment,
        f"{identifier}/assessment_meta.xml": render_page(
            "quiz_settings.xml", quiz=quiz, identifier=identifier
        ),
    }
    return create_zip_archive(files)


def _render_html(markdown: str) -> str:
    # Canvas reduces a paragraph with no attribute to plain text, and then deletes "&lt;".
    return f'<div lang="en">{render_for_platform(markdown)}</div>'


def _format_mistakes(problem: Problem) -> str:
    """One comment for all wrong numbers: Canvas gives full marks to every number that is listed."""
    return "\n\n".join(
        f"**If you answered {compute_interval(problem, mistake.answer).value:f}:** "
        + mistake.message
        for mistake in problem.mistakes
    )
