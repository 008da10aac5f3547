import jax
import numpy as np
import pytest

import teamplay
from teamplay import TeamplayError
from teamplay.evaluation import crossplay
from teamplay.evaluation.entrants import stand_in
from teamplay.recordings.files import save_recording


@pytest.mark.parametrize("name", ["lander", "overcooked"])
def test_a_recording_gives_back_the_states_that_were_played(name, tmp_path):
    game = teamplay.game(name, max_steps=100)
    [match] = crossplay.with_itself(game, stand_in("random", game))
    save_recording(tmp_path / "play.recording", match.episodes([3, 4]))
    [trace], episodes = match.traces([3, 4], record=True), teamplay.load_recording(tmp_path / "play.recording")
    for column, episode in enumerate(episodes):
        assert (episode.game, episode.seed, episode.people) == (game, 3 + column, (False, False))
        assert len(episode) == trace.lengths[column]
        played = jax.tree.map(lambda values, at=column: values[: trace.lengths[at] + 1, at], trace.states)
        jax.tree.map(np.testing.assert_array_equal, episode.states(), played)
        assert episode.rewards.sum(0) == pytest.approx(trace.total(trace.reward)[column], abs=1e-3)

    (tmp_path / "cut.recording").write_bytes((tmp_path / "play.recording").read_bytes()[:-9])
    with pytest.raises(TeamplayError, match="damaged"):
        teamplay.load_recording(tmp_path / "cut.recording")
    with pytest.raises(TeamplayError, match="'recording', where 'agent' is needed"):
        teamplay.load(tmp_path / "play.recording")
