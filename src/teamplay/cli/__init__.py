"""The `teamplay` command. Each command imports what it needs when it runs, so that `--help` stays quick."""

import os
import sys

import typer

from teamplay.cli import experiments, inspection
from teamplay.core.errors import TeamplayError

app = typer.Typer(
    help="Train and test AI teammates that work with a stranger on the first try.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for command in (experiments.run, experiments.init, experiments.partners):
    app.command()(command)
app.command(context_settings={"ignore_unknown_options": True})(experiments.evaluate)
app.command("list")(inspection.list_things)
for inspector in (inspection.report, inspection.replay, inspection.bench):
    app.command()(inspector)


def main() -> None:
    # As in the workers, so that `evaluate` rounds as `run` does, and a GPU's memory is left to them.
    os.environ["PJRT_NPROC"] = "1"
    os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    try:
        app(prog_name="teamplay")
    except TeamplayError as error:
        sys.exit(f"teamplay: {' '.join(str(error).splitlines())}")
    except OSError as error:
        sys.exit(f"teamplay: {error.filename or 'error'}: {error.strerror or error}")
