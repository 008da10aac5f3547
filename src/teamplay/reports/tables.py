"""A report's table, as text, JSON, CSV and LaTeX. In each of them, a user's text stays text."""

import csv
import io
import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from teamplay.stats.bootstrap import Estimate

Cell = str | int | float | Estimate | None

FORMULA_STARTS = ("=", "+", "-", "@")
LATEX_ESCAPES = str.maketrans(
    {
        **{symbol: f"\\{symbol}" for symbol in "&%$#_{}"},
        # At the start of a row, these would be read as arguments of the line break before it.
        **{symbol: f"{{{symbol}}}" for symbol in "[]*"},
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
    }
)


def printable(text: str) -> str:
    """`text` on one line, without control characters."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]+", " ", text)


def written(cell: Cell) -> tuple[str, str]:
    """A cell as people read it, and its interval if it has one."""
    if cell is None or isinstance(cell, str):
        return printable(cell or ""), ""
    if isinstance(cell, int):
        return f"{cell:,}", ""
    value, low, high = cell if isinstance(cell, Estimate) else Estimate(cell)
    if math.isnan(value):
        return "", ""
    size = max(abs(number) for number in (value, low, high) if not math.isnan(number))
    decimals = 0 if size >= 1000 or size == 0 else 1 if size >= 10 else 2 if size >= 0.1 else 3
    shown, start, end = (f"{number:z.{decimals}f}" for number in (value, low, high))
    return shown, "" if math.isnan(low) else f"[{start}, {end}]"


def as_text(cell: Cell) -> str:
    return " ".join(filter(None, written(cell)))


def _plain(cell: Cell) -> Any:
    if isinstance(cell, Estimate):
        return {part: _plain(number) for part, number in cell._asdict().items()}
    if isinstance(cell, float):
        # The last digits of a matrix product depend on the number of threads.
        return float(f"{cell:.7g}") if math.isfinite(cell) else None
    return cell


def _inert(value: Any) -> Any:
    """Spreadsheets run text that starts like a formula, unless an apostrophe leads."""
    if not isinstance(value, str):
        return value
    text = printable(value)
    return f"'{text}" if text.lstrip().startswith(FORMULA_STARTS) else text


def _latex(cell: Cell) -> str:
    if isinstance(cell, str):
        return printable(cell).translate(LATEX_ESCAPES)
    return " ".join(f"${part}$" for part in written(cell) if part) if not isinstance(cell, int) else as_text(cell)


@dataclass(frozen=True)
class Table:
    name: str
    """Of its files, and its key in the summary."""
    caption: str
    rows: Sequence[dict[str, Cell]]
    """The keys are the report's own words, never a user's."""
    folded: bool = False
    """Whether the page hides it until asked."""

    @cached_property
    def columns(self) -> list[str]:
        """Those that hold anything."""
        names = dict.fromkeys(name for row in self.rows for name in row)
        return [name for name in names if any(row.get(name) is not None for row in self.rows)]

    def heading(self, column: str) -> str:
        return column.replace("_", " ")

    @cached_property
    def text_columns(self) -> list[str]:
        return [name for name in self.columns if all(isinstance(row.get(name), str | None) for row in self.rows)]

    def records(self) -> list[dict[str, Any]]:
        return [{column: _plain(row.get(column)) for column in self.columns} for row in self.rows]

    def csv(self) -> str:
        """An estimate takes three columns: NAME, NAME_low and NAME_high."""
        flat = [
            {
                column if part == "value" else f"{column}_{part}": _inert(value)
                for column, cell in record.items()
                for part, value in (cell if isinstance(cell, dict) else {"value": cell}).items()
            }
            for record in self.records()
        ]
        names = [f"{column}{end}" for column in self.columns for end in ("", "_low", "_high")]
        file = io.StringIO()
        writer = csv.DictWriter(file, [name for name in names if any(name in row for row in flat)], lineterminator="\n")
        writer.writeheader()
        writer.writerows(flat)
        return file.getvalue()

    def latex(self) -> str:
        def line(cells: Sequence[Cell]) -> str:
            return " & ".join(map(_latex, cells)) + r" \\"

        alignment = "".join("l" if column in self.text_columns else "r" for column in self.columns)
        lines = [
            f"% {printable(self.caption)} Needs the booktabs package.",
            rf"\begin{{tabular}}{{{alignment}}}",
            r"\toprule",
            line([self.heading(column) for column in self.columns]),
            r"\midrule",
            *(line([row.get(column) for column in self.columns]) for row in self.rows),
            r"\bottomrule",
            r"\end{tabular}",
        ]
        return "\n".join(lines) + "\n"
