"""From an experiment's settings to its jobs."""

import functools
from collections import Counter
from collections.abc import Callable, Iterable
from pathlib import Path

from teamplay.agents.catalogue import agent_paths
from teamplay.agents.files import load_agent
from teamplay.agents.named import kinds_of
from teamplay.agents.pool import stack
from teamplay.agents.provenance import Purpose
from teamplay.core.errors import TeamplayError
from teamplay.evaluation.crossplay import BLOCK
from teamplay.evaluation.entrants import check_fit
from teamplay.experiments.settings import Experiment
from teamplay.experiments.trials import Entry, fly_solo, meet_partners, set_scale
from teamplay.jobs.graph import in_order
from teamplay.jobs.job import Cost, Job, Output, leaves
from teamplay.methods.ccp import constrained_pilot
from teamplay.methods.lesson import Lesson
from teamplay.methods.plan import WORKER_MB, AgentFile
from teamplay.methods.registry import METHODS

# Fitted to the lander on one core of an AMD EPYC (Zen 5).
SECONDS_PER_PLAYED_STEP = 1e-6
RECORDING_MB_PER_STEP = 6e-5


class Design:
    """The agents of an experiment, as files that jobs will write or that the user has named."""

    def __init__(self, experiment: Experiment) -> None:
        self.experiment = experiment
        self._pool = functools.cache(self._make_pool)
        self.test_partners = self._test_partners()

    def _stored(self, places: Iterable[str]) -> list[Path]:
        game, paths = self.experiment.game, [path for place in places for path in agent_paths(place)]
        for path in paths:
            partner = load_agent(path, str(path))
            check_fit(game, partner)
            if not game.interchangeable_seats and not set(range(1, game.seats)) <= set(partner.agent.seats):
                raise TeamplayError(f"{path} cannot be a partner: it plays seat 0 only, as the teammate does")
        return paths

    def _make_pool(self, method: str, purpose: Purpose) -> list[AgentFile]:
        pools = self.experiment.pools
        if purpose == "training" and pools.training_from:
            paths = self._stored(pools.training_from)
            stack([load_agent(path).actor for path in paths])
            return list(paths)
        return [METHODS[method].partner(self.experiment, purpose, index) for index in range(getattr(pools, purpose))]

    def _test_partners(self) -> list[Entry]:
        pools = self.experiment.pools
        members: list[tuple[str, AgentFile]]
        if pools.test_from:
            # A pool's name becomes part of a file's, so it cannot be left to a file that anybody may have made.
            found = [(load_agent(path).provenance.method, path) for path in self._stored(pools.test_from)]
            members = [(method if method in METHODS else "other", path) for method, path in found]
        else:
            methods = pools.test_methods or self.experiment.methods
            members = [(method, file) for method in methods for file in self._pool(method, "test")]
        counts: Counter[str] = Counter()
        entries = []
        for pool, file in members:
            entries.append(Entry(f"{pool}-partner-{counts[pool]}", pool, counts[pool], file))
            counts[pool] += 1
        return entries

    @functools.cached_property
    def teammates(self) -> list[Entry]:
        plan = self.experiment
        if not self.test_partners and set(plan.methods) != {"selfplay"}:
            raise TeamplayError("there is nobody to test with; set pools.test or pools.test_from")
        entries = []
        for name in plan.methods:
            for replicate in range(plan.replicates):
                file = METHODS[name].teammate(plan, replicate, functools.partial(self._pool, name))
                entries.append(Entry(f"{name}-{replicate}", name, replicate, file))
        self._refuse_acquaintances(entries)
        return entries

    def _refuse_acquaintances(self, teammates: list[Entry]) -> None:
        jobs = in_order(output.job for output in leaves(teammates, Output))
        known = {mark for job in jobs for lesson in leaves(job.arguments, Lesson) for mark in lesson.marks}
        for path in {path for job in jobs for path in leaves(job.arguments, Path)}:
            known |= load_agent(path).marks
        for entry in self.test_partners:
            stored = isinstance(entry.file, Path)
            marks = load_agent(entry.file).marks if stored else entry.file.job.arguments["lesson"].marks
            if shared := marks & known:
                name = entry.file if stored else entry.name
                raise TeamplayError(
                    f"the test partner {name} is no stranger: it shares {kinds_of(shared)} with training"
                )

    def _trial(self, name: str, function: Callable[..., None], pairs: int, recorded: int, **arguments: object) -> Job:
        plan = self.experiment
        steps = -(-plan.episodes // BLOCK) * BLOCK * plan.game.max_steps
        disk = 0.02 + RECORDING_MB_PER_STEP * recorded * plan.game.max_steps
        common = {"game": plan.game, "seed": plan.seed, "episodes": plan.episodes}
        return Job(
            name, function, common | arguments, Cost(2 + pairs * steps * SECONDS_PER_PLAYED_STEP, WORKER_MB, disk)
        )

    @functools.cached_property
    def meetings(self) -> dict[str, Job]:
        """By teammate."""
        partners = self.test_partners
        return {
            entry.name: self._trial(
                f"test-{entry.name}", meet_partners, len(partners) + 1, 1, teammate=entry, partners=partners
            )
            for entry in self.teammates
        }

    @functools.cached_property
    def scale(self) -> Job:
        return self._trial("test-scale", set_scale, 2 * len(self.test_partners) + 2, 0, partners=self.test_partners)

    @functools.cached_property
    def solo_flights(self) -> dict[str, Job]:
        """By group of pilots."""
        plan, count = self.experiment, self.experiment.solo_pilots
        files = {
            "unconstrained": [plan.pilot("training", index) for index in range(count)],
            "constrained": [constrained_pilot(plan, index) for index in range(count)],
        }
        pilots = {
            group: [Entry(f"{group}-{index}", group, index, file) for index, file in enumerate(members)]
            for group, members in files.items()
        }
        return {
            group: self._trial(f"solo-{group}", fly_solo, count, count * plan.episodes, pilots=entries)
            for group, entries in pilots.items()
            if entries
        }

    @property
    def targets(self) -> list[Job]:
        return [*self.meetings.values(), self.scale, *self.solo_flights.values()]
