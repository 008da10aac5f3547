"""Plays mining agents in Melting Pot's own engine, beside each other or beside its bots."""

import importlib
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from types import ModuleType
from typing import Any, Protocol

import numpy as np
import pandas as pd

from teamplay.adapters.meltingpot_frames import read_observation
from teamplay.core.errors import TeamplayError, unknown
from teamplay.games.mining.game import Mining
from teamplay.games.mining.geometry import ACTIONS

SUBSTRATE = "coop_mining"
BOTS = {name: f"{SUBSTRATE}__{name}_0" for name in ("cooperator", "defector", "mixed")}
INSTALL_LINE = 'pip install ".[meltingpot]"'


class Player(Protocol):
    def reset(self) -> Any: ...

    def act(self, observation: Mapping[str, np.ndarray]) -> int: ...


def play_official(players: Sequence[Player | str], episodes: int = 1, max_steps: int = 1000) -> pd.DataFrame:
    """Play in the official engine; return a row for each episode and seat: `episode, seat, score, length`.

    Each of the two `players` is an object with `reset` and `act`, or the name of an official bot. With
    `max_steps=5000` episodes end by the official rule alone. There is no seed, since none fixes the engine's episodes.
    """
    _check(players, episodes)
    max_steps = Mining.parse({"max_steps": max_steps}).max_steps
    rows = []
    with ExitStack() as resources:
        seats = [
            _BotSeat(resources.enter_context(load_bot(player))) if isinstance(player, str) else _OurSeat(player, seat)
            for seat, player in enumerate(players)
        ]
        engine = resources.enter_context(build_engine())
        for episode in range(episodes):
            scores, length = _play_episode(engine, seats, max_steps)
            rows += [(episode, seat, score, length) for seat, score in enumerate(scores)]
    return pd.DataFrame(rows, columns=["episode", "seat", "score", "length"])


def build_engine() -> Any:
    """The official game for two players, as a `dm_env` environment."""
    return _import("substrate").build(SUBSTRATE, roles=("default", "default"))


def load_bot(name: str) -> Any:
    """An official bot, as Melting Pot's own policy object."""
    if name not in BOTS:
        raise unknown("bot", name, BOTS)
    bots = _import("bot")
    weights = Path(bots.get_config(BOTS[name]).model_path)
    if not weights.is_dir():
        raise TeamplayError(
            f"the bot {name!r} has no weights at {weights}; dm-meltingpot downloads them as it is built, "
            "so reinstall it with --no-cache-dir where the internet can be reached"
        )
    return bots.build(BOTS[name])


def _import(module: str) -> ModuleType:
    try:
        return importlib.import_module(f"meltingpot.{module}")
    except ImportError as error:
        raise TeamplayError(f"cannot load Melting Pot ({error}); in teamplay's folder, run: {INSTALL_LINE}") from None


def _check(players: Sequence[Player | str], episodes: int) -> None:
    if len(players) != 2:
        raise TeamplayError(f"the game takes 2 players, not {len(players)}")
    if episodes < 1:
        raise TeamplayError(f"episodes must be at least 1, not {episodes}")
    for seat, player in enumerate(players):
        if not isinstance(player, str) and not (hasattr(player, "reset") and hasattr(player, "act")):
            raise TeamplayError(
                f"seat {seat} needs a bot's name or a player with reset and act, such as agent.player()"
            )
    if players[0] is players[1] and not isinstance(players[0], str):
        raise TeamplayError("one player object cannot take both seats, since each needs a memory of its own")


class _OurSeat:
    def __init__(self, player: Player, seat: int) -> None:
        self.player, self.seat = player, seat

    def act(self, timestep: Any) -> int:
        if timestep.first():
            self.player.reset()
        action = self.player.act(read_observation(timestep.observation, self.seat))
        if np.ndim(action) != 0 or action not in range(len(ACTIONS)):
            raise TeamplayError(f"seat {self.seat} chose {action!r:.40}; an action is an integer from 0 to 7")
        return int(action)


class _BotSeat:
    def __init__(self, policy: Any) -> None:
        self.policy, self.memory = policy, None

    def act(self, timestep: Any) -> int:
        if timestep.first():
            self.memory = self.policy.initial_state()
        action, self.memory = self.policy.step(timestep, self.memory)
        return int(action)


def _play_episode(engine: Any, seats: Sequence[_OurSeat | _BotSeat], max_steps: int) -> tuple[np.ndarray, int]:
    timestep, scores, length = engine.reset(), np.zeros(len(seats)), 0
    while length < max_steps and not timestep.last():
        own_parts = zip(seats, timestep.observation, timestep.reward, strict=True)
        actions = [seat.act(timestep._replace(observation=seen, reward=reward)) for seat, seen, reward in own_parts]
        timestep = engine.step(actions)
        scores += timestep.reward
        length += 1
    return scores, length
