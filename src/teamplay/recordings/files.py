"""Recording files: any number of episodes of one game, joined end to end in safetensors."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import jax
import numpy as np
from pydantic import PositiveInt

from teamplay.core.errors import TeamplayError
from teamplay.core.files import array_file, read_arrays, write_whole
from teamplay.core.settings import Settings
from teamplay.games.protocol import Game
from teamplay.games.registry import describe, rebuild
from teamplay.recordings.episode import Episode

FORMAT_VERSION = 1
SUFFIX = ".recording"


class Entry(Settings):
    players: tuple[str, ...]
    people: tuple[bool, ...]
    seed: int | None
    steps: PositiveInt


class Index(Settings):
    game: dict[str, Any]
    episodes: tuple[Entry, ...]


def _name(path: Any) -> str:
    return jax.tree_util.keystr(path, simple=True, separator=".")


def save_recording(path: Path, episodes: Sequence[Episode]) -> None:
    write_whole(path, recording_bytes(episodes))


def recording_bytes(episodes: Sequence[Episode]) -> bytes:
    if len({episode.game for episode in episodes}) != 1:
        raise TeamplayError("a recording holds episodes of exactly one game with one set of settings")
    parts = [
        {"states": each.kept_states, "actions": each.actions, "rewards": each.rewards, "noise": each.noise}
        for each in episodes
    ]
    joined = jax.tree.map(lambda *pieces: np.concatenate(pieces), *parts)
    entries = tuple(
        Entry(players=each.players, people=each.people, seed=each.seed, steps=len(each)) for each in episodes
    )
    header = Index(game=describe(episodes[0].game), episodes=entries).model_dump(mode="json")
    arrays = {_name(place): values for place, values in jax.tree.leaves_with_path(joined)}
    return array_file("recording", FORMAT_VERSION, header, arrays)


def load_recording(path: str | Path) -> list[Episode]:
    header, arrays = read_arrays(Path(path), "recording", FORMAT_VERSION)
    try:
        index = Index.parse(header)
        return _split(rebuild(index.game), index.episodes, arrays)
    except TeamplayError as error:
        raise TeamplayError(f"{path}: {error}") from None
    except (KeyError, TypeError):
        raise TeamplayError(f"{path}: damaged (a part is missing)") from None


def _split(game: Game, entries: Sequence[Entry], arrays: dict[str, np.ndarray]) -> list[Episode]:
    steps = np.array([entry.steps for entry in entries])
    if not entries or steps.max() > game.max_steps:
        raise TeamplayError("damaged (its episodes do not fit its game)")
    key = jax.random.key(0)
    shapes = {
        "states": jax.eval_shape(game.reset, key),
        "actions": jax.ShapeDtypeStruct((game.seats,), np.int32),
        "rewards": jax.ShapeDtypeStruct((game.seats,), np.float32),
        "noise": jax.eval_shape(game.noise, key),
    }
    pieces = []
    for place, shape in jax.tree.leaves_with_path(shapes):
        states = np.ones_like(steps) if game.replays_exactly else steps + 1
        rows, values = states if _name(place[:1]) == "states" else steps, arrays[_name(place)]
        if (values.shape, values.dtype) != ((rows.sum(), *shape.shape), shape.dtype):
            raise TeamplayError(f"damaged ({_name(place)} does not fit its game)")
        pieces.append(np.split(values, np.cumsum(rows)[:-1]))
    parts = (jax.tree.unflatten(jax.tree.structure(shapes), [piece[n] for piece in pieces]) for n in range(len(steps)))
    return [
        Episode(
            game,
            entry.players,
            entry.people,
            entry.seed,
            part["states"],
            part["actions"],
            part["rewards"],
            part["noise"],
        )
        for entry, part in zip(entries, parts, strict=True)
    ]
