"""How a seat's fields are shown outside JAX: one array where that is natural, else a dict."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from teamplay.core.errors import TeamplayError
from teamplay.games.protocol import Game


def is_one_array(game: Game, names: Sequence[str]) -> bool:
    return len(names) == 1 or all(len(game.fields[name].shape) == 1 for name in names)


def pack(game: Game, names: Sequence[str], observation: Mapping[str, Any]) -> Any:
    """A single field as it is, several vectors joined in order, and anything else as a dict."""
    if is_one_array(game, names):
        return np.concatenate([observation[name] for name in names])
    return {name: np.array(observation[name]) for name in names}


def unpack(game: Game, needed: Sequence[str], shown: Sequence[str], observation: Any) -> dict[str, np.ndarray]:
    """The `needed` fields from a dict, or from an array that packs the `shown` fields or the needed ones alone."""
    fields = game.fields
    if not isinstance(observation, Mapping):
        values = np.asarray(observation)
        for names in (shown, needed):
            lengths = [fields[name].shape[0] for name in names]
            fits = values.shape == (sum(lengths), *fields[names[0]].shape[1:])
            if fits and set(needed) <= set(names) and is_one_array(game, names):
                observation = dict(zip(names, np.split(values, np.cumsum(lengths)[:-1]), strict=True))
                break
    if not isinstance(observation, Mapping) or any(
        name not in observation or np.shape(observation[name]) != fields[name].shape for name in needed
    ):
        wanted = ", ".join(f"{name} {fields[name].shape}" for name in needed)
        found = _describe(observation)
        raise TeamplayError(f"this agent reads {wanted}, but the observation is {found}")
    return {name: np.asarray(observation[name], fields[name].dtype) for name in needed}


def _describe(observation: Any) -> str:
    if isinstance(observation, Mapping):
        return ", ".join(f"{name} {np.shape(values)}" for name, values in observation.items())
    return f"of shape {np.shape(observation)}"
