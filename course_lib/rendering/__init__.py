"""Jinja set-up for HTML reports. Every value is escaped."""

from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined


def render_page(template: str, **values: object) -> str:
    """A self-contained HTML page, from a file in templates/."""
    return _get_environment().get_template(template).render(**values)


@cache
def _get_environment() -> Environment:
    return Environment(
        loader=PackageLoader(__name__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
