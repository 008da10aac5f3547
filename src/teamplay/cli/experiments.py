"""The commands that train and test."""

from pathlib import Path
from typing import Annotated

import typer

from teamplay.cli.output import print_result, print_table
from teamplay.core.errors import TeamplayError, unknown

Experiment = Annotated[str, typer.Argument(help="A preset (see `teamplay list presets`) or a TOML file.")]
Budget = Annotated[str | None, typer.Option(help="quick (the default), standard or paper.", show_default=False)]
Changes = Annotated[
    list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="Change a setting, as in seed=1. Repeatable.")
]
Workers = Annotated[int | None, typer.Option(min=1, help="Jobs at a time. By default, one for each core.")]


def run(
    experiment: Experiment,
    budget: Budget = None,
    out: Annotated[Path | None, typer.Option(help="The run's folder. By default, under runs/.")] = None,
    changes: Changes = None,
    workers: Workers = None,
    ray: Annotated[str | None, typer.Option(metavar="ADDRESS", help="Run the jobs on a Ray cluster.")] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only list the jobs and their cost.")] = False,
) -> None:
    """Train teammates, test them with strangers and write a report.

    After an interruption, the same command carries on.
    """
    from teamplay.experiments.documents import parse_changes
    from teamplay.experiments.estimate import estimate
    from teamplay.experiments.run import run

    settings = parse_changes(changes or ())
    if dry_run:
        jobs, totals = estimate(experiment, budget, out, settings, workers)
        print_table(jobs)
        print(totals)
    else:
        print_result(run(experiment, budget, out, settings=settings, workers=workers, ray=ray))


def init(
    preset: Annotated[str, typer.Argument(help="See `teamplay list presets`.")],
    out: Annotated[Path | None, typer.Option(help="By default, PRESET.toml.")] = None,
) -> None:
    """Write a commented TOML file to edit."""
    from teamplay.core.files import write_whole
    from teamplay.experiments.documents import preset_path

    source = preset_path(preset)
    path = out or Path(source.name)
    if path.exists():
        raise TeamplayError(f"{path} exists already; move it, or choose another name with --out")
    write_whole(path, source.read_bytes())
    print(f"Wrote {path}. Edit it, then: teamplay run {path}")


def partners(
    experiment: Experiment,
    out: Annotated[Path, typer.Option(help="The folder for their files.")],
    budget: Budget = None,
    changes: Changes = None,
    workers: Workers = None,
) -> None:
    """Train an experiment's test partners alone."""
    from teamplay.experiments.documents import parse_changes
    from teamplay.experiments.run import make_partners

    paths = make_partners(experiment, budget, out, settings=parse_changes(changes or ()), workers=workers)
    print(f"{len(paths)} partners are in {out}")


def evaluate(
    names: Annotated[
        list[str],
        typer.Argument(
            metavar="AGENT... --with PARTNER...",
            help="Files, folders, shipped names, random, scripted, or package.module:Class.",
        ),
    ],
    episodes: Annotated[int, typer.Option(help="For each agent with each partner.")] = 20,
    seed: Annotated[int, typer.Option(help="Sets the episodes' seeds.")] = 0,
    out: Annotated[Path, typer.Option(help="The folder for the results.")] = Path("runs/evaluation"),
    changes: Annotated[
        list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="Change the game, as in game.spawn=centre.")
    ] = None,
) -> None:
    """Play agents with partners and write a report."""
    agents, partners = _split_at_with(names)
    from teamplay.experiments.documents import parse_changes
    from teamplay.experiments.evaluate import Evaluation

    print_result(Evaluation(agents, partners, episodes, seed, parse_changes(changes or ())).write(out))


def _split_at_with(words: list[str]) -> tuple[list[str], list[str]]:
    """An option with any number of values is beyond the parser, so `--with` arrives among the arguments."""
    agents: list[str] = []
    partners: list[str] = []
    side = agents
    for word in words:
        option, _, value = word.partition("=")
        if option == "--with":
            side = partners
            side += [value] if value else []
        elif word.startswith("--"):
            raise unknown("option", option, ("--with", "--episodes", "--seed", "--out", "--set"))
        else:
            side.append(word)
    if not agents or not partners:
        raise TeamplayError("name agents and partners, as in: teamplay evaluate lander/ccp --with lander/test")
    return agents, partners
