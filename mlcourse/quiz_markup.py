"""Convert a problem's Markdown to HTML, for a learning platform or for paper."""

import html
from collections.abc import Callable
from functools import cache

from markdown_it import MarkdownIt
from math_core import LatexError, LatexToMathML
from mdit_py_plugins.dollarmath import dollarmath_plugin

from mlcourse.problems import Problem

# Learning platforms remove style sheets, but keep style attributes.
CELL_STYLE = "border: 1px solid #888; padding: 0.15em 0.7em"
TABLE_STYLE = "border-collapse: collapse; margin-bottom: 1em"


def format_prompt(problem: Problem) -> str:
    return f"{problem.text}\n\n{problem.instruction}"


def render_for_platform(markdown: str) -> str:
    """HTML with TeX between the delimiters that Moodle and Canvas pass to MathJax."""
    return _create_parser(_delimit_formula).render(markdown).strip()


def render_for_paper(markdown: str) -> str:
    """HTML with MathML, which a browser renders with no script and no network."""
    return _create_parser(_convert_formula).render(markdown).strip()


def _delimit_formula(tex: str, is_block: bool) -> str:
    escaped = html.escape(tex, quote=False)
    return f"$${escaped}$$" if is_block else rf"\({escaped}\)"


def _convert_formula(tex: str, is_block: bool) -> str:
    converter = LatexToMathML(allow_unreliable_rendering=True, fancy_error=False)
    try:
        return converter.convert_with_local_state(tex, displaystyle=is_block)
    except LatexError as error:
        raise ValueError(f"Cannot render ${tex}$ ({error}). Correct its generator.") from None


@cache
def _create_parser(render_formula: Callable[[str, bool], str]) -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"html": False}).enable("table")
    parser.use(dollarmath_plugin, double_inline=True, allow_labels=False)
    rules = {
        "math_inline": lambda token: render_formula(token.content, False),
        "math_inline_double": lambda token: render_formula(token.content, True),
        "math_block": lambda token: f"<p>{render_formula(token.content.strip(), True)}</p>\n",
        "table_open": lambda token: f'<table style="{TABLE_STYLE}">\n',
        "th_open": lambda token: f'<th scope="col" style="{CELL_STYLE}">',
        "td_open": lambda token: f'<td style="{CELL_STYLE}">',
    }
    for name, rule in rules.items():
        parser.add_render_rule(name, lambda _, tokens, index, *args, rule=rule: rule(tokens[index]))
    return parser
