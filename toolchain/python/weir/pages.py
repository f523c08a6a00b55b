"""HTML files that need nothing else, and in which every value is escaped."""

import base64
from collections.abc import Mapping
from typing import Any

import jinja2

from weir.plots import Plot

_PAGE_INCHES = 10.5


def _image(plot: Plot, panels: int) -> str:
    from weir import charts  # slow to import, and many pages have no chart

    svg = charts.draw(plot, _PAGE_INCHES / min(panels, 3))
    return "data:image/svg+xml;base64," + base64.b64encode(svg).decode()


def render(template: str, filters: Mapping[str, Any], /, **values: object) -> str:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("weir"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(filters, image=_image)
    return environment.get_template(template).render(values)
