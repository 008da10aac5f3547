"""The parts of a report, and the HTML page that holds them."""

import base64
from collections.abc import Sequence
from typing import NamedTuple

import jinja2

from teamplay.reports.tables import Table, printable, written


class Picture(NamedTuple):
    caption: str
    media_type: str
    content: bytes

    @property
    def address(self) -> str:
        return f"data:{self.media_type};base64,{base64.b64encode(self.content).decode()}"


class Gallery(NamedTuple):
    pictures: Sequence[Picture]


Part = str | Table | Picture | Gallery
"""Text is a paragraph."""


class Section(NamedTuple):
    title: str
    parts: Sequence[Part]


def render(title: str, subtitle: str, cautions: Sequence[str], sections: Sequence[Section]) -> str:
    """One file with no script, which asks for nothing from anywhere else."""
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("teamplay.reports", "."),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        finalize=lambda value: printable(value) if type(value) is str else value,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["written"] = written
    environment.tests["table"] = lambda part: isinstance(part, Table)
    environment.tests["gallery"] = lambda part: isinstance(part, Gallery)
    template = environment.get_template("page.html.jinja")
    return template.render(title=title, subtitle=subtitle, cautions=cautions, sections=sections)
