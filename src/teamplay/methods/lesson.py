"""What one training job is asked to do."""

import numpy as np
from pydantic import NonNegativeInt, PositiveInt

from teamplay.agents.limits import Limited, Profile
from teamplay.agents.named import NamedAgent, lineage_mark, profile_mark
from teamplay.agents.network import NetworkSettings
from teamplay.agents.protocol import Agent
from teamplay.agents.provenance import Provenance
from teamplay.agents.trained import Trained, trained_part
from teamplay.core.seeds import derive_seed, digest
from teamplay.core.settings import Settings
from teamplay.games.protocol import Game
from teamplay.learning.improve import GuidanceSettings
from teamplay.learning.ppo import PPOSettings
from teamplay.learning.training import ValidationSettings


class Regime(Settings):
    """The settings that every agent of an experiment learns by, whatever its method."""

    game: Game
    network: NetworkSettings = NetworkSettings()
    ppo: PPOSettings = PPOSettings()
    guidance: GuidanceSettings = GuidanceSettings()
    validation: ValidationSettings = ValidationSettings()


class Learner(Settings):
    seats: tuple[int, ...]
    fields: tuple[str, ...]
    profile: tuple[float, ...] | None = None
    """Its human limits, in the order of `Profile`."""


class Lesson(Regime):
    kind: str
    """Pilot, partner or teammate."""
    provenance: Provenance
    learners: tuple[Learner, ...]
    """Several take turns to learn."""
    steps: PositiveInt
    seed: NonNegativeInt
    validation_seed: NonNegativeInt
    turn_steps: PositiveInt = 20_000
    tiers: tuple[float, ...] = ()
    """Shares of the way from the first score to the best, at which the first learner is also saved."""
    calibrate: bool = False
    """Whether to score every snapshot on extra validation seeds."""

    def lineage(self, place: int) -> str:
        """Two trainings that start from the same random weights are one lineage, whatever their settings."""
        return digest(self.seed, place, type(self.game).__name__)

    @property
    def marks(self) -> set[str]:
        """The marks of its agents that are known before they are trained."""
        profiles = {profile_mark(Profile(*each.profile)) for each in self.learners if each.profile}
        return profiles | {lineage_mark(self.lineage(place)) for place in range(len(self.learners))}

    def skeleton(self) -> Trained:
        """The first learner's shape, without weights."""
        return Trained.new(self.game, self.learners[0].seats, self.learners[0].fields, self.network, seed=None)

    def newcomer(self, place: int, donor: NamedAgent | None) -> Agent:
        learner = self.learners[place]
        agent = Trained.new(self.game, learner.seats, learner.fields, self.network, derive_seed(self.seed, place))
        if donor:
            agent = agent.with_body_of(trained_part(donor.agent))
        return Limited(agent, Profile(*map(np.float32, learner.profile))) if learner.profile else agent
