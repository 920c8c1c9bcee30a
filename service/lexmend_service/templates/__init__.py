"""The HTML that lexmend shows: the playground and the audit's report, with their shared style."""

from jinja2 import Environment, PackageLoader, StrictUndefined

_TEMPLATES = Environment(
    loader=PackageLoader(__name__, "."),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


def render_template(name: str, **values: object) -> bytes:
    """Every value is escaped. Half a surrogate pair, which JSON can carry, becomes a question mark."""
    return _TEMPLATES.get_template(name).render(values).encode(errors="replace")
