import shutil

import numpy as np
import pandas as pd
import pytest
from support import box2d

import teamplay
from teamplay import TeamplayError
from teamplay.agents.catalogue import agent_paths, shipped_agents
from teamplay.agents.files import save_agent
from teamplay.agents.named import NamedAgent
from teamplay.agents.provenance import Provenance
from teamplay.agents.untrained import Random
from teamplay.evaluation import crossplay
from teamplay.evaluation.entrants import gather, stand_in

PARTNER = agent_paths("lander/test")[0]


class Hoverer:
    """Fires whenever it sinks faster than its height allows."""

    def reset(self):
        self.frames = 0

    def act(self, observation):
        self.frames += 1
        return int(-observation[3] > 0.15 + 0.9 * observation[1])


def test_results_do_not_depend_on_how_many_are_played():
    few = teamplay.evaluate("lander/ccp", PARTNER, episodes=3)
    many = teamplay.evaluate(teamplay.load_all("lander/ccp")[:2], PARTNER, episodes=40)
    pd.testing.assert_frame_equal(few.head(3), many.head(3))
    assert many.seed.nunique() == 40 and many.score.nunique() == 80


def test_the_shipped_agents_are_strangers_and_fly():
    counts = {name: len(paths) for name, paths in shipped_agents().items() if name.startswith("lander/")}
    assert counts == {"lander/ccp": 10, "lander/fcp": 10, "lander/marl": 10, "lander/pbt": 10, "lander/test": 40}
    partners = teamplay.load_all("lander/test")
    assert all(each.name.startswith(f"{each.provenance.method}-partner") for each in partners)
    for method in ("ccp", "pbt", "fcp", "marl"):
        assert not any(agent.overlap(each) for agent in teamplay.load_all(f"lander/{method}") for each in partners)
    assert teamplay.evaluate(teamplay.load("lander/ccp"), partners[:10]).score.mean() > 200


def test_a_pilot_trained_here_scores_the_same_in_box2d():
    pilot, seeds = teamplay.load(PARTNER.with_name("pbt-partner-0.safetensors")), range(150)
    player, env = pilot.player(), teamplay.parallel_env("lander", spawn="centre")

    def fly(readings, frame):
        if frame == 0:
            player.reset()
        return player.act(readings)

    theirs = np.mean([box2d.play_box2d(seed, fly)[1].sum() for seed in seeds])
    _, [[entrant]] = gather([pilot], {})
    ours = crossplay.table(crossplay.with_itself(env.game, entrant), seeds).score.mean()
    assert ours > 260 and theirs == pytest.approx(ours, abs=15)


def test_an_outside_agent_gets_the_same_episodes_in_evaluate_and_in_gymnasium(tmp_path):
    scores = teamplay.evaluate(f"{__name__}:Hoverer", PARTNER, episodes=3, out=tmp_path)
    env, agent = teamplay.gym_env("lander", PARTNER), Hoverer()
    for row in scores.itertuples():
        observation, total, over = env.reset(seed=row.seed)[0], 0.0, False
        agent.reset()
        while not over:
            observation, reward, terminated, truncated, _ = env.step(agent.act(observation))
            total, over = total + reward, terminated or truncated
        assert (row.method, row.length, row.score) == ("Hoverer", agent.frames, pytest.approx(total))
    replay, *_ = teamplay.load_recording(tmp_path / "recordings" / "crossplay-0.recording")
    assert replay.rewards[:, 0].sum() == pytest.approx(scores.score[0], abs=0.01)
    np.testing.assert_array_equal(replay.states().frame, np.arange(scores.length[0] + 1))


def test_an_idle_outsider_leaves_all_the_work_to_its_partner():
    game = teamplay.game("overcooked", layout="asymmetric_advantages", max_steps=100)

    class Idler:
        def reset(self):
            pass

        def act(self, observation):
            return game.idle_action

    cook, idler = stand_in("scripted", game), stand_in("idler", game, Idler())
    rows = crossplay.table(crossplay.with_partners(game, cook, [idler]) + crossplay.alone(game, cook), [0, 1])
    assert rows.seat.tolist() == [0, 1, 0, 1] and (rows.work_share == 1).all() and (rows.score > 0).all()


def test_two_runs_of_one_method_stay_apart(tmp_path):
    for run in ("first", "second"):
        (tmp_path / run).mkdir()
        shutil.copy(agent_paths("lander/ccp")[0], tmp_path / run)
    _, [entrants] = gather([[tmp_path / "first", tmp_path / "second", "lander/pbt"]], {})
    assert len({entrant.group for entrant in entrants}) == 3


def test_misfits_are_refused(tmp_path):
    for layout in ("cramped_room", "coordination_ring"):
        cook = Random(teamplay.game("overcooked", layout=layout), (0,))
        save_agent(tmp_path / f"{layout}.safetensors", NamedAgent("cook", cook, Provenance()))
    for agent, partner, cause in (
        ("lander/ccp", tmp_path, "is for the game overcooked, not lander"),
        (tmp_path, tmp_path, "cramped_room was made for another layout"),
        ("lander/ccp", "lander/pbt", "both play seat 0 only"),
        ("lander/cpp", "lander/test", "did you mean 'lander/ccp'"),
        (object(), "lander/test", "needs the methods reset and act"),
        (Hoverer, "random", "set game.name"),
    ):
        with pytest.raises(TeamplayError, match=cause):
            teamplay.evaluate(agent, partner)
