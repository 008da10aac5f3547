"""Cross-play: an agent meets each partner on the same fixed seeds."""

import math
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import jax
import numpy as np
import pandas as pd

from teamplay.agents.limits import Limited
from teamplay.core.seeds import derive_seed
from teamplay.evaluation.entrants import Entrant, lineup_of, stand_in
from teamplay.evaluation.stepper import Stepper
from teamplay.games.grid import GridGame
from teamplay.games.protocol import Game
from teamplay.learning.episodes import Trace, play
from teamplay.learning.table import Lineup, Role
from teamplay.recordings.episode import Episode

BLOCK = 32
"""Episodes are always played this many at a time, so that their number changes neither rounding nor compiled code."""
LEAST_SAMPLES = 3
SELF, ALONE = "self", "alone"


def fixed_seeds(seed: int, count: int) -> list[int]:
    return [derive_seed(seed, "test", index) for index in range(count)]


class Match(NamedTuple):
    """An agent and a partner. Where seats are interchangeable, they swap from one seed to the next."""

    game: Game
    agent: Entrant
    partner: Entrant
    pool: str
    whole: bool = False
    """The agent holds every seat with one memory, as a solo pilot does."""

    @property
    def lineup(self) -> Lineup:
        agent = self.agent.named.actor
        return (Role(agent, agent.seats),) if self.whole else lineup_of(self.game, self.agent, self.partner)

    def shifts(self, count: int) -> np.ndarray:
        return np.arange(count) % self.game.seats * self.game.interchangeable_seats

    def seats(self, count: int) -> np.ndarray:
        """The agent's seat in each episode."""
        return (self.lineup[0].seats[0] + self.shifts(count)) % self.game.seats

    def traces(self, seeds: Sequence[int], record: bool = False) -> Iterator[Trace]:
        """The episodes in order, some at a time."""
        shifts, lineup, alone = self.shifts(len(seeds)), self.lineup, self.pool == ALONE
        if self.agent.outsider is not None or self.partner.outsider is not None:
            stepper = Stepper(self.game, lineup)
            for seed, shift, seat in zip(seeds, shifts, self.seats(len(seeds)), strict=True):
                stepper.reset(seed, shift, alone)
                yield self._hosted(stepper, seat, record)
            return
        for first in range(0, len(seeds), BLOCK):
            block = np.resize(np.arange(first, last := min(first + BLOCK, len(seeds))), BLOCK)
            trace = play(
                self.game,
                lineup,
                [seeds[at] for at in block.tolist()],
                shifts[block].tolist(),
                alone=alone,
                record=record,
            )
            yield jax.tree.map(lambda values, count=last - first: values[:, :count], trace)

    def _hosted(self, stepper: Stepper, own_seat: int, record: bool) -> Trace:
        everyone = {
            place: (self.agent if place == own_seat else self.partner).outsider for place in range(self.game.seats)
        }
        players = {place: player for place, player in everyone.items() if player is not None}
        for player in players.values():
            player.reset()
        steps: list[Any] = []
        state, noise = stepper.snapshot() if record else (None, None)
        while not stepper.over:
            _, actions, outcome = stepper.step(
                {place: each.act(stepper.shown(place)) for place, each in players.items()}
            )
            after, noise = stepper.snapshot() if record else (None, None)
            steps.append(Trace(np.True_, outcome.score, outcome.events, actions, outcome.reward, noise, state))  # type: ignore[arg-type]
            state = after
        steps.append(steps[-1]._replace(played=np.False_, states=state))
        return jax.tree.map(lambda *values: np.stack(values)[:, None], *steps)

    def rows(self, seeds: Sequence[int]) -> pd.DataFrame:
        """One row for each episode."""
        game, agent, partner = self.game, self.agent.named, self.partner.named
        totals = [(each.total(each.score), each.total(each.events), each.lengths) for each in self.traces(seeds)]
        scores, events, lengths = map(np.concatenate, zip(*totals, strict=True))
        seats = self.seats(len(seeds))
        own = np.arange(len(seeds)), seats
        work = events[..., np.isin(game.event_names, game.work_events if isinstance(game, GridGame) else ())].sum(-1)
        columns = {
            "method": self.agent.group,
            "replicate": self.agent.index,
            "pool": self.pool,
            "partner": self.pool if self.pool in (SELF, ALONE) else partner.name,
            "seat": seats,
            "seed": seeds,
            "score": scores[own],
            "length": lengths,
            "partner_id": self.pool if self.pool in (SELF, ALONE) else partner.fingerprint,
            "constrained": isinstance(partner.agent, Limited),
            "overlap": "" if self.pool in (SELF, ALONE) else agent.overlap(partner),
            "work_share": work[own] / np.where(work.any(-1), work.sum(-1), np.nan),
        }
        counts = events[own].astype(np.int32).T
        return pd.DataFrame(
            columns | {f"event_{name}": each for name, each in zip(game.event_names, counts, strict=True)}
        )

    def episodes(self, seeds: Sequence[int]) -> list[Episode]:
        game = self.game
        found: list[Episode] = []
        seats = self.seats(len(seeds))
        for trace in self.traces(seeds, record=True):
            for column, length in enumerate(trace.lengths):
                one = jax.tree.map(lambda values, place=column: values[:, place], trace)
                own_seat, kept = seats[len(found)], 1 if game.replays_exactly else length + 1
                names = tuple((self.agent if at == own_seat else self.partner).named.name for at in range(game.seats))
                parts = _first(kept, one.states), *_first(length, (one.actions, one.reward, one.noise))
                found.append(Episode(game, names, (False,) * game.seats, seeds[len(found)], *parts))
        return found


def _first(count: int, tree: Any) -> Any:
    return jax.tree.map(lambda values: values[:count].copy(), tree)


def with_partners(game: Game, agent: Entrant, partners: Iterable[Entrant]) -> list[Match]:
    return [Match(game, agent, partner, partner.group) for partner in partners]


def with_itself(game: Game, agent: Entrant) -> list[Match]:
    """Nothing, if the agent cannot fill every seat."""
    if game.interchangeable_seats:
        return [Match(game, agent, agent, SELF)]
    return [Match(game, agent, agent, SELF, whole=True)] if len(agent.named.agent.seats) == game.seats else []


def alone(game: Game, agent: Entrant) -> list[Match]:
    """Nothing, if the game has no map to take the partner off."""
    return [Match(game, agent, stand_in("random", game), ALONE)] if isinstance(game, GridGame) else []


def yardsticks(game: Game) -> list[Entrant]:
    """The players whose scores give the others' a scale."""
    has_script = type(game).script is not Game.script
    return [stand_in(name, game) for name in ("random", "scripted")[: 1 + has_script]]


def table(matches: Iterable[Match], seeds: Sequence[int]) -> pd.DataFrame:
    rows = [match.rows(seeds) for match in matches]
    return pd.concat(rows, ignore_index=True) if rows else pd.DataFrame()


def samples(matches: Iterable[Match], seeds: Sequence[int]) -> list[Episode]:
    """Replays for a report: the first seeds with each pool's first partner, so that none is picked for its score."""
    firsts: dict[str, Match] = {}
    for match in matches:
        firsts.setdefault(match.pool, match)
    shown = seeds[: math.ceil(LEAST_SAMPLES / len(firsts))]
    return [episode for match in firsts.values() for episode in match.episodes(shown)]
