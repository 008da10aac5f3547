"""A game as a Gymnasium environment, with the partner inside."""

import functools
from collections.abc import Sequence
from typing import Any

import gymnasium
import numpy as np
from gymnasium.envs.registration import EnvSpec

from teamplay.adapters import common
from teamplay.core.errors import TeamplayError
from teamplay.evaluation.entrants import Source, gather, lineup_of, stand_in
from teamplay.evaluation.stepper import Stepper


class PartneredEnv(gymnasium.Env):
    metadata = {"render_modes": common.RENDER_MODES}  # noqa: RUF012 (Gymnasium reads it from the class)

    def __init__(
        self, name: str, partner: Source | Sequence[Source], seat: int, render_mode: str | None = None, **settings: Any
    ) -> None:
        self.game, (self._partners,) = gather([partner], {"name": name, **settings})
        game = self.game
        if seat not in range(game.seats):
            raise TeamplayError(f"seat must be from 0 to {game.seats - 1}, not {seat!r}")
        self.seat, self.render_mode, self.metadata = seat, render_mode, common.metadata_of(game, render_mode)
        self.observation_space = common.observation_space(game, seat)
        self.action_space = gymnasium.spaces.Discrete(game.action_counts[seat])
        learner = stand_in("your agent", game, outsider=self, seats=(seat,))
        lineups = [lineup_of(game, learner, each) for each in self._partners]
        self._stepper_for = functools.cache(lambda index: Stepper(game, lineups[index]))
        self._stepper = self._stepper_for(0)
        self._outsider: Any = None

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Any, dict[str, Any]]:
        super().reset(seed=seed)
        index = int(self.np_random.integers(len(self._partners)))
        partner = self._partners[index]
        self._stepper, self._outsider = self._stepper_for(index), partner.outsider
        self._stepper.reset(common.episode_seed(seed, self.np_random), self.seat * self.game.interchangeable_seats)
        if self._outsider is not None:
            self._outsider.reset()
        return self._stepper.shown(self.seat), {"partner": partner.named.name}

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        stepper, seat = self._stepper, self.seat
        actions = {seat: action}
        if self._outsider is not None:
            actions |= {
                each: self._outsider.act(stepper.shown(each)) for each in range(self.game.seats) if each != seat
            }
        outcome = stepper.step(actions).outcome
        ends = bool(outcome.terminated), bool(outcome.truncated)
        return stepper.shown(seat), float(outcome.reward[seat]), *ends, common.info_of(self.game, outcome, seat)

    def render(self) -> np.ndarray | None:
        return common.picture(self._stepper) if self.render_mode else None


def gym_env(
    name: str,
    /,
    partner: Source | Sequence[Source] = "scripted",
    *,
    seat: int = 0,
    render_mode: str | None = None,
    **settings: Any,
) -> PartneredEnv:
    """You play `seat`. Each episode draws one of the partners that `partner` names for the other."""
    arguments = {"name": name, "partner": partner, "seat": seat, "render_mode": render_mode, **settings}
    env = PartneredEnv(**arguments)
    env.spec = EnvSpec("teamplay/Partnered-v1", f"{__name__}:PartneredEnv", kwargs=arguments)
    return env
