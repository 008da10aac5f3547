import csv
import io
import math
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from teamplay.reports.tables import Table, as_text
from teamplay.stats.bootstrap import Estimate


@pytest.mark.parametrize(
    ("cell", "text"),
    [
        (Estimate(-4.5, -11.4, 1.9), "-4.5 [-11.4, 1.9]"),
        (Estimate(0.5432, 0.3, 0.8), "0.54 [0.30, 0.80]"),
        (Estimate(-0.01, -20, 20), "0.0 [-20.0, 20.0]"),
        (Estimate(1500.4), "1500"),
        (Estimate(math.nan), ""),
        (12_000, "12,000"),
        (None, ""),
    ],
)
def test_cells_as_people_read_them(cell, text):
    assert as_text(cell) == text


def test_csv_gives_an_estimate_three_columns_of_plain_numbers():
    rows = [{"name": "a", "score": Estimate(-1.5, -2, 3.25), "unused": None}, {"name": "b", "score": Estimate(4.0)}]
    assert Table("t", "", rows).csv() == "name,score,score_low,score_high\na,-1.5,-2,3.25\nb,4.0,,\n"


def test_latex_of_a_small_table():
    lines = Table("t", "Scores.", [{"my_name": "[a]_1 & 5%", "score": Estimate(-1.5, -2, 3)}]).latex().splitlines()
    assert lines[1:6] == [
        r"\begin{tabular}{lr}",
        r"\toprule",
        r"my name & score \\",
        r"\midrule",
        r"{[}a{]}\_1 \& 5\% & $-1.50$ $[-2.00, 3.00]$ \\",
    ]


awkward = st.text('=+-@ \t\r\n",;\\{}$&%#_^~[]ab', max_size=12)


@given(awkward)
def test_text_is_one_csv_cell_and_never_a_formula(text):
    _, (cell, number) = csv.reader(io.StringIO(Table("t", "", [{"name": text, "n": 1}]).csv()))
    assert number == "1" and not cell.lstrip().startswith(("=", "+", "-", "@"))
    assert cell.removeprefix("'").split() == text.split()


@given(awkward)
def test_text_is_one_latex_cell_and_never_a_command(text):
    row = Table("t", "", [{"name": text, "n": 1}]).latex().splitlines()[5]
    left = re.sub(r"\\text[a-z]+\{\}|\\[&%$#_{}]|\{[][]\}", "", row.removesuffix(r" & 1 \\"))
    assert not set(left) & set("\\{}$&%#_^~[]")
