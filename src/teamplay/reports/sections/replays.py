"""A few test episodes as animations."""

import itertools
import math
from collections.abc import Iterator

import jax

from teamplay.games.painter import animate
from teamplay.recordings.episode import Episode
from teamplay.recordings.files import load_recording
from teamplay.reports.joined import Results, labelled
from teamplay.reports.page import Gallery, Part, Picture

# Painting is most of the time that a report takes, and most of its size.
MOST_REPLAYS = 4
SECONDS_OF_PLAY = 48
LONGEST_SIDE = 300


def replays(results: Results) -> Iterator[Part]:
    by_file = [
        [(label, episode) for episode in load_recording(path)]
        for label, run in results.runs.items()
        for path in run.recordings("crossplay-").values()
    ]
    in_turn = [each for rank in itertools.zip_longest(*by_file) for each in rank if each]
    if shown := in_turn[:MOST_REPLAYS]:
        yield Gallery([_replay(run, episode, SECONDS_OF_PLAY / len(shown)) for run, episode in shown])
    if len(in_turn) > MOST_REPLAYS:
        yield f"These are {MOST_REPLAYS} of {len(in_turn)} episodes in the folder recordings."


def _replay(run: str, episode: Episode, seconds: float) -> Picture:
    steps = math.ceil(seconds / episode.game.frame_seconds)
    states = jax.tree.map(lambda values: values[: steps + 1], episode.states())
    seed = "" if episode.seed is None else f", seed {episode.seed}"
    cut = f" (the first {steps} are shown)" if len(episode) > steps else ""
    players = labelled(" with ".join(episode.players), run)
    caption = f"{players}{seed}: reward {episode.rewards[:, 0].sum():z.0f} in {len(episode)} steps{cut}."
    return Picture(caption, "image/gif", animate(episode.game, states, LONGEST_SIDE))
