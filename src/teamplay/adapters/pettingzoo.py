"""A game as a PettingZoo parallel environment."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from gymnasium import spaces
from pettingzoo import ParallelEnv

from teamplay.adapters import common
from teamplay.agents.untrained import Outside
from teamplay.core.errors import TeamplayError
from teamplay.evaluation.stepper import Stepper
from teamplay.games.protocol import Game
from teamplay.games.registry import make_game, name_of
from teamplay.learning.table import Role


class GameEnv(ParallelEnv):
    """The agents are `player_0`, `player_1` and so on, in the order of the seats."""

    def __init__(self, game: Game, render_mode: str | None = None) -> None:
        self.game, self.render_mode = game, render_mode
        self.metadata = {"name": f"teamplay_{name_of(game)}", **common.metadata_of(game, render_mode)}
        self._seats = {f"player_{seat}": seat for seat in range(game.seats)}
        self.possible_agents = list(self._seats)
        self.agents: list[str] = []
        self.observation_spaces = {name: common.observation_space(game, seat) for name, seat in self._seats.items()}
        self.action_spaces = {name: spaces.Discrete(game.action_counts[seat]) for name, seat in self._seats.items()}
        self._stepper = Stepper(game, tuple(Role(Outside(game, (seat,)), (seat,)) for seat in range(game.seats)))
        self._generator = np.random.default_rng()

    def __reduce__(self) -> tuple[Any, ...]:
        """As for PettingZoo's own environments, a pickled copy starts afresh."""
        return GameEnv, (self.game, self.render_mode)

    def observation_space(self, agent: str) -> spaces.Space:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space:
        return self.action_spaces[agent]

    def reset(
        self, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[dict[str, Any], dict[str, Any]]:
        if seed is not None:
            self._generator = np.random.default_rng(seed)
        self._stepper.reset(common.episode_seed(seed, self._generator))
        self.agents = list(self._seats)
        return self._shown(), {name: {} for name in self._seats}

    def step(self, actions: Mapping[str, Any]) -> tuple[dict[str, Any], ...]:
        if self.agents and actions.keys() != self._seats.keys():
            raise TeamplayError(f"step needs one action for each of {', '.join(self._seats)}")
        seats = self._seats.items()
        outcome = self._stepper.step({seat: actions[name] for name, seat in seats if self.agents}).outcome
        if self._stepper.over:
            self.agents = []
        return (
            self._shown(),
            {name: float(outcome.reward[seat]) for name, seat in seats},
            dict.fromkeys(self._seats, bool(outcome.terminated)),
            dict.fromkeys(self._seats, bool(outcome.truncated)),
            {name: common.info_of(self.game, outcome, seat) for name, seat in seats},
        )

    def _shown(self) -> dict[str, Any]:
        return {name: self._stepper.shown(seat) for name, seat in self._seats.items()}

    def fields(self, agent: str) -> dict[str, np.ndarray]:
        """Every field of `agent`'s observation by name, for a player that reads more than the usual ones."""
        return {name: np.array(values) for name, values in self._stepper.observations[self._seats[agent]].items()}

    def render(self) -> np.ndarray | None:
        return common.picture(self._stepper) if self.render_mode else None


def parallel_env(name: str, /, *, render_mode: str | None = None, **settings: Any) -> GameEnv:
    """You play every seat."""
    return GameEnv(make_game(name, **settings), render_mode)
