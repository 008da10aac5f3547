"""Tables for the terminal."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd

    from teamplay.experiments.run import Result


def print_table(table: "pd.DataFrame") -> None:
    print(table.to_string(index=False))


def print_result(result: "Result") -> None:
    from teamplay.reports.report import headline

    print_table(headline(result.summary))
    for caution in result.summary["cautions"]:
        print(f"Note: {caution}")
    print(f"Report: {result.report}")
