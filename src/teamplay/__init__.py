"""Train and test AI teammates that work with a stranger on the first try."""

import pkgutil
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from teamplay.adapters.gymnasium import gym_env as gym_env
    from teamplay.adapters.pettingzoo import parallel_env as parallel_env
    from teamplay.agents.catalogue import load as load
    from teamplay.agents.catalogue import load_all as load_all
    from teamplay.core.errors import TeamplayError as TeamplayError
    from teamplay.evaluation.likeness import behaviour_features as behaviour_features
    from teamplay.experiments.evaluate import evaluate as evaluate
    from teamplay.experiments.run import run as run
    from teamplay.games.conformance import check_game as check_game
    from teamplay.games.drawing import Artwork as Artwork
    from teamplay.games.drawing import Drawing as Drawing
    from teamplay.games.protocol import Field as Field
    from teamplay.games.protocol import Game as Game
    from teamplay.games.protocol import Outcome as Outcome
    from teamplay.games.registry import make_game
    from teamplay.recordings.files import load_recording as load_recording

    game = make_game

# Imported on first use, so that the command line starts without JAX.
_HOMES = {
    "Artwork": "games.drawing:Artwork",
    "Drawing": "games.drawing:Drawing",
    "Field": "games.protocol:Field",
    "Game": "games.protocol:Game",
    "Outcome": "games.protocol:Outcome",
    "TeamplayError": "core.errors:TeamplayError",
    "behaviour_features": "evaluation.likeness:behaviour_features",
    "check_game": "games.conformance:check_game",
    "evaluate": "experiments.evaluate:evaluate",
    "game": "games.registry:make_game",
    "gym_env": "adapters.gymnasium:gym_env",
    "load": "agents.catalogue:load",
    "load_all": "agents.catalogue:load_all",
    "load_recording": "recordings.files:load_recording",
    "parallel_env": "adapters.pettingzoo:parallel_env",
    "run": "experiments.run:run",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'teamplay' has no attribute {name!r}")
    return pkgutil.resolve_name(f"teamplay.{_HOMES[name]}")


def __dir__() -> list[str]:
    return __all__
