"""Cross-play of agents that exist already."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any

import pandas as pd
from pydantic import Field

from teamplay.core.errors import unknown
from teamplay.core.settings import Settings
from teamplay.evaluation import crossplay
from teamplay.evaluation.entrants import Source, gather, lineup_of
from teamplay.experiments.documents import nested, table_in
from teamplay.experiments.folder import occupy, publish
from teamplay.experiments.run import Result
from teamplay.experiments.settings import MAX_EPISODES
from teamplay.experiments.trials import EPISODES_FILE, SCALE_FILE
from teamplay.recordings.files import SUFFIX, recording_bytes

Sources = Source | Sequence[Source]


class Protocol(Settings):
    episodes: Annotated[int, Field(ge=1, le=MAX_EPISODES)]
    seed: Annotated[int, Field(ge=0)]


class Evaluation:
    """Making one checks all that can be checked before play."""

    def __init__(
        self, agents: Sources, partners: Sources, episodes: int, seed: int, settings: Mapping[str, Any]
    ) -> None:
        self.protocol = Protocol.parse({"episodes": episodes, "seed": seed})
        self.seeds = crossplay.fixed_seeds(self.protocol.seed, self.protocol.episodes)
        changes = nested(settings.items())
        for name in changes.keys() - {"game"}:
            raise unknown("setting", name, [f"game.{name}"])
        self.game, (self.agents, self.partners) = gather([agents, partners], table_in(changes, "game"))
        self.matches = [
            match for each in self.agents for match in crossplay.with_partners(self.game, each, self.partners)
        ]
        for match in self.matches:
            lineup_of(self.game, match.agent, match.partner)

    def episodes(self) -> pd.DataFrame:
        return crossplay.table(self.matches, self.seeds)

    def write(self, folder: Path) -> Result:
        game, firsts = self.game, {each.group: each for each in reversed(self.agents)}
        with occupy(folder, "evaluate"):
            files = {EPISODES_FILE: self.episodes().to_parquet()}
            sticks = [each for each in crossplay.yardsticks(game) if each.group not in firsts]
            scale = [match for each in sticks for match in crossplay.with_partners(game, each, self.partners)]
            scale += [match for each in (*self.agents, *sticks) for match in crossplay.alone(game, each)]
            if scale:
                files[SCALE_FILE] = crossplay.table(scale, self.seeds).to_parquet()
            for place, agent in enumerate(each for each in self.agents if firsts[each.group] is each):
                shown = crossplay.samples(crossplay.with_partners(game, agent, self.partners), self.seeds)
                files[f"recordings/crossplay-{place}{SUFFIX}"] = recording_bytes(shown)
            about = {"title": "evaluation", "budget": None, "seed": self.protocol.seed, "shared_pools": False}
            return Result(folder, publish(folder, files, game, command="evaluate", **about))


def evaluate(
    agents: Sources,
    partners: Sources,
    *,
    episodes: int = 20,
    seed: int = 0,
    out: str | Path | None = None,
    settings: Mapping[str, Any] | None = None,
) -> pd.DataFrame:
    """Play each agent with each partner on the same seeds, and return one row for each episode.

    With `out`, a report goes there too. `settings` changes the game, as in `{"game.spawn": "centre"}`.
    """
    evaluation = Evaluation(agents, partners, episodes, seed, settings or {})
    return evaluation.episodes() if out is None else evaluation.write(Path(out).expanduser()).episodes
