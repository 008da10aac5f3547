"""How much one group of players behaves like another. Every controller counts the same, however much it played."""

import math
import os
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from teamplay.core.errors import TeamplayError
from teamplay.games.registry import name_of
from teamplay.recordings.episode import Episode
from teamplay.recordings.files import SUFFIX, load_recording
from teamplay.stats.bootstrap import Estimate, one_way
from teamplay.stats.distributions import Sample, normalised_wasserstein, overlap

DESCRIPTION = ["controller", "person", "seed"]
"""The columns of a table of features that are not features."""

Recordings = Episode | str | os.PathLike[str]


def _episodes(source: Recordings) -> list[Episode]:
    if isinstance(source, Episode):
        return [source]
    path = Path(source)
    files = sorted(path.glob(f"*{SUFFIX}")) if path.is_dir() else [path]
    if not files:
        raise TeamplayError(f"{path}: holds no {SUFFIX} file")
    return [episode for file in files for episode in load_recording(file)]


def _row(episode: Episode) -> dict[str, object]:
    if episode.game.behaviour is None:
        raise TeamplayError(f"the game {name_of(episode.game)} defines no behaviour features")
    return {
        "controller": " + ".join(dict.fromkeys(episode.players)),
        "person": all(episode.people),
        "seed": episode.seed,
        **episode.game.behaviour.measure(episode.states(), episode.actions, episode.rewards),
    }


def behaviour_features(recordings: Recordings | Iterable[Recordings]) -> pd.DataFrame:
    """A row for each episode in recording files, folders of them or `Episode`s, with its game's behaviour features.

    `controller` names who played, and `person` is true only where real people held every seat.
    """
    sources = [recordings] if isinstance(recordings, Episode | str | os.PathLike) else recordings
    rows = [_row(episode) for source in sources for episode in _episodes(source)]
    if not rows:
        raise TeamplayError("no recordings were given")
    return pd.DataFrame(rows)


class Similarity(NamedTuple):
    """The three measures of one feature; NaN where either group never shows it."""

    difference_of_means: float
    wasserstein: float
    overlap: float


def _sample(group: pd.DataFrame, feature: str) -> Sample:
    values = group[feature].to_numpy(float)
    present = ~np.isnan(values)
    _, owners, counts = np.unique(group["controller"].to_numpy()[present], return_inverse=True, return_counts=True)
    return Sample(values[present], 1 / counts[owners] / len(counts))


def similarity(group: pd.DataFrame, reference: pd.DataFrame, feature: str) -> Similarity:
    """How the episodes of `group` differ from those of `reference`. Both are tables from `behaviour_features`."""
    if group[feature].isna().all() or reference[feature].isna().all():
        return Similarity(math.nan, math.nan, math.nan)
    ours, theirs = _sample(group, feature), _sample(reference, feature)
    return Similarity(ours.mean - theirs.mean, normalised_wasserstein(ours, theirs), overlap(ours, theirs))


def standardised_controllers(groups: Mapping[str, pd.DataFrame]) -> dict[str, np.ndarray]:
    """For each group, its controllers' means as [controllers, features].

    A feature's unit is its deviation over the episodes of all groups, each group weighing the same.
    One that never varies, or that some group never shows, is left out.
    """
    units = {}
    for feature in next(iter(groups.values())).columns.drop(DESCRIPTION):
        if all(group[feature].notna().any() for group in groups.values()):
            values, weights = map(
                np.concatenate, zip(*(_sample(group, feature) for group in groups.values()), strict=True)
            )
            if np.ptp(values) > 0:
                units[feature] = math.sqrt(Sample(values, weights / len(groups)).variance)
    return {
        name: group.groupby("controller")[list(units)].mean().to_numpy(float) / list(units.values())
        for name, group in groups.items()
    }


def _apart(first: np.ndarray, second: np.ndarray) -> Callable[[np.ndarray, np.ndarray], np.ndarray]:
    """The distance between two groups' centres, less what chance in so few controllers adds to its square."""
    chance = sum(float(pd.DataFrame(group).sem().pow(2).sum()) for group in (first, second))
    return lambda one, two: np.sqrt(np.maximum(((one - two) ** 2).sum(-1) - chance, 0))


def distance(first: np.ndarray, second: np.ndarray) -> Estimate:
    """Between the centres of two groups of standardised controllers, with a bootstrap over controllers."""
    return one_way(_apart(first, second), first, second).within(0)


def nearer_by(near: np.ndarray, far: np.ndarray, reference: np.ndarray) -> Estimate:
    """How much nearer to `reference` the centre of `near` lies than that of `far`."""
    to_near, to_far = _apart(near, reference), _apart(far, reference)
    return one_way(lambda one, two, goal: to_far(two, goal) - to_near(one, goal), near, far, reference)


def variation(controllers: np.ndarray) -> float:
    """The root of the summed variances between controllers: about how far one lies from its group's centre."""
    return math.sqrt(pd.DataFrame(controllers).var().sum()) if len(controllers) > 1 else math.nan
