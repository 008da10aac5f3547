"""The jobs that put trained agents to the test."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from teamplay.agents.files import load_agent
from teamplay.core.files import write_whole
from teamplay.evaluation import crossplay
from teamplay.evaluation.entrants import Entrant
from teamplay.games.protocol import Game
from teamplay.jobs.job import Workspace
from teamplay.recordings.files import SUFFIX, save_recording

EPISODES_FILE, SCALE_FILE, SOLO_FILE = "episodes.parquet", "scale.parquet", "solo.parquet"
RECORDING_FILE = f"episodes{SUFFIX}"


class Entry(NamedTuple):
    """An agent's file and its place in the experiment."""

    name: str
    group: str
    number: int
    file: Any

    def load(self) -> Entrant:
        return Entrant(load_agent(Path(self.file), self.name), self.group, self.number)


def meet_partners(
    workspace: Workspace, game: Game, teammate: Entry, partners: Sequence[Entry], seed: int, episodes: int
) -> None:
    agent, seeds = teammate.load(), crossplay.fixed_seeds(seed, episodes)
    matches = crossplay.with_itself(game, agent) + crossplay.with_partners(game, agent, map(Entry.load, partners))
    write_whole(workspace.folder / EPISODES_FILE, crossplay.table(matches, seeds).to_parquet())
    write_whole(workspace.folder / SCALE_FILE, crossplay.table(crossplay.alone(game, agent), seeds).to_parquet())
    if matches and teammate.number == 0:
        save_recording(workspace.folder / RECORDING_FILE, crossplay.samples(matches, seeds))


def set_scale(workspace: Workspace, game: Game, partners: Sequence[Entry], seed: int, episodes: int) -> None:
    entrants, matches = [entry.load() for entry in partners], []
    for agent in crossplay.yardsticks(game):
        matches += crossplay.with_partners(game, agent, entrants) if entrants else crossplay.with_itself(game, agent)
        matches += crossplay.alone(game, agent)
    write_whole(
        workspace.folder / SCALE_FILE, crossplay.table(matches, crossplay.fixed_seeds(seed, episodes)).to_parquet()
    )


def fly_solo(workspace: Workspace, game: Game, pilots: Sequence[Entry], seed: int, episodes: int) -> None:
    seeds, rows, recorded = crossplay.fixed_seeds(seed, episodes), [], []
    for entry in pilots:
        for episode in crossplay.with_itself(game, entry.load())[0].episodes(seeds):
            score = float(episode.rewards[:, 0].sum(dtype=float))
            rows.append(
                {
                    "group": entry.group,
                    "pilot": entry.name,
                    "seed": episode.seed,
                    "score": score,
                    "length": len(episode),
                }
            )
            recorded.append(episode)
    write_whole(workspace.folder / SOLO_FILE, pd.DataFrame(rows).to_parquet())
    save_recording(workspace.folder / RECORDING_FILE, recorded)
