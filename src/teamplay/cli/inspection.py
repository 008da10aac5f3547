"""The commands that show what there is."""

import json
from pathlib import Path
from typing import Annotated

import typer

from teamplay.cli.output import print_result
from teamplay.core.errors import TeamplayError, unknown


def _games() -> dict[str, str]:
    from teamplay.games.registry import GAMES, game_class

    return {name: (game_class(name).__doc__ or "").partition("\n")[0] for name in GAMES}


def _methods() -> dict[str, str]:
    from teamplay.methods.registry import METHODS

    return {name: method.summary for name, method in METHODS.items()}


def _presets() -> dict[str, str]:
    from teamplay.experiments.documents import PRESETS

    return {name: path.read_text("utf-8").partition("\n")[0].lstrip("# ") for name, path in PRESETS.items()}


def _agents() -> dict[str, str]:
    from teamplay.agents.catalogue import shipped_agents

    return {name: f"{len(paths)} instances" for name, paths in shipped_agents().items()}


def list_things(kind: Annotated[str, typer.Argument(help="games, methods, presets or agents.")]) -> None:
    """List the games, methods, presets or shipped agents."""
    kinds = {"games": _games, "methods": _methods, "presets": _presets, "agents": _agents}
    if kind.lower() not in kinds:
        raise unknown("kind", kind, kinds)
    for name, summary in kinds[kind.lower()]().items():
        print(f"{name:<12} {summary}")


def report(
    runs: Annotated[list[Path], typer.Argument(help="Folders that run or evaluate wrote.")],
    out: Annotated[
        Path | None, typer.Option(help="By default the run's own folder, or runs/report for several.")
    ] = None,
) -> None:
    """Rebuild a run's report, or join several runs in one."""
    from teamplay.experiments.rebuild import rebuild_report

    print_result(rebuild_report(runs, out))


def replay(
    recording: Annotated[Path, typer.Argument(help="A .recording file, such as those in a run's recordings/.")],
    out: Annotated[Path | None, typer.Option(help="By default, the recording's name with .gif.")] = None,
    episode: Annotated[int, typer.Option(min=0, help="Which of its episodes, from 0.")] = 0,
) -> None:
    """Turn a recorded episode into a GIF."""
    from teamplay.core.files import write_whole
    from teamplay.games.painter import animate
    from teamplay.recordings.files import load_recording

    path = out or Path(f"{recording.stem}.gif")
    if path.suffix.lower() != ".gif":
        raise TeamplayError(f"{path}: --out must end in .gif")
    episodes = load_recording(recording)
    if episode >= len(episodes):
        raise TeamplayError(f"{recording}: holds episodes 0 to {len(episodes) - 1}, not {episode}")
    chosen = episodes[episode]
    write_whole(path, animate(chosen.game, chosen.states()))
    print(f"Episode {episode} of {len(episodes)} ({' with '.join(dict.fromkeys(chosen.players))}): {path}")


def bench(
    names: Annotated[list[str] | None, typer.Argument(help="By default, all.", show_default=False)] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print a list of rows as JSON.")] = False,
) -> None:
    """Time teamplay and its fastest peers side by side. Needs the bench extra."""
    from teamplay.benchmarks.registry import measure

    rows = []
    for row in measure(names or ()):
        rows.append(row.as_dict())
        typer.echo(row.as_text(), err=as_json)
    if as_json:
        print(json.dumps(rows, indent=1))
