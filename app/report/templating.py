"""Renders the Jinja templates, with escaping for each output format."""

from collections.abc import Callable
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

_LATEX_DELIMITERS: dict[str, Any] = {
    "block_start_string": "<%",
    "block_end_string": "%>",
    "variable_start_string": "<<",
    "variable_end_string": ">>",
    "comment_start_string": "<#",
    "comment_end_string": "#>",
}


def render_template(template: str, values: dict[str, Any], escape: Callable[[Any], Any] | None = None) -> str:
    """Render the file `template` with `values`, and apply `escape` to each interpolated value.

    HTML templates are autoescaped. LaTeX templates use the delimiters << >> and <% %>.
    """
    environment = Environment(
        loader=PackageLoader("demur.report"),
        autoescape=template.endswith(".html"),
        finalize=escape,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        **(_LATEX_DELIMITERS if template.endswith(".tex") else {}),
    )
    return environment.get_template(template).render(values)
