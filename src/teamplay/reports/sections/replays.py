"""A few test episodes as animations."""

import itertools
from collections.abc import Iterator

import jax

from teamplay.games.painter import animate
from teamplay.recordings.episode import Episode
from teamplay.recordings.files import load_recording
from teamplay.reports.joined import Results, labelled
from teamplay.reports.page import Gallery, Part, Picture

# Painting is most of the time that a report takes, and most of its size.
MOST_REPLAYS = 6
MOST_STEPS = 400
LONGEST_SIDE = 300


def replays(results: Results) -> Iterator[Part]:
    by_file = [
        [(label, episode) for episode in load_recording(path)]
        for label, run in results.runs.items()
        for path in run.recordings("crossplay-").values()
    ]
    in_turn = [each for rank in itertools.zip_longest(*by_file) for each in rank if each]
    if in_turn:
        yield Gallery([_replay(*each) for each in in_turn[:MOST_REPLAYS]])
    if len(in_turn) > MOST_REPLAYS:
        yield f"These are {MOST_REPLAYS} of {len(in_turn)} episodes in the folder recordings."


def _replay(run: str, episode: Episode) -> Picture:
    states = jax.tree.map(lambda values: values[: MOST_STEPS + 1], episode.states())
    seed = "" if episode.seed is None else f", seed {episode.seed}"
    cut = f" (the first {MOST_STEPS} are shown)" if len(episode) > MOST_STEPS else ""
    players = labelled(" with ".join(episode.players), run)
    caption = f"{players}{seed}: reward {episode.rewards[:, 0].sum():z.0f} in {len(episode)} steps{cut}."
    return Picture(caption, "image/gif", animate(episode.game, states, LONGEST_SIDE))
