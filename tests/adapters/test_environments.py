import pickle

import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env, data_equivalence
from pettingzoo.test import parallel_api_test, parallel_seed_test

import teamplay
from teamplay import TeamplayError
from teamplay.games.registry import GAMES


class Leftist:
    resets = 0

    def reset(self):
        self.resets += 1

    def act(self, observation):
        return 1


@pytest.mark.filterwarnings("ignore:.*infinity")
@pytest.mark.parametrize("name", GAMES)
def test_gymnasium_accepts_it(name):
    check_env(teamplay.gym_env(name, "random", max_steps=40, render_mode="rgb_array"))


@pytest.mark.parametrize("name", GAMES)
def test_pettingzoo_accepts_it(name):
    env = teamplay.parallel_env(name, max_steps=40)
    parallel_api_test(env, num_cycles=100)
    parallel_seed_test(lambda: teamplay.parallel_env(name, max_steps=40))
    observations, _ = env.reset(seed=0)
    assert all(env.observation_space(agent).contains(seen) for agent, seen in observations.items())


def fly(env, seed, actions):
    frames = [env.reset(seed=seed)[0]]
    while env.agents:
        frames.append(env.step(dict(zip(env.agents, actions, strict=True)))[:4])
    return frames


def test_the_main_engine_sees_the_side_input_just_executed():
    env = teamplay.parallel_env("lander", spawn="centre", max_steps=40)
    assert env.reset(seed=0)[0]["player_0"].shape == (9,)
    assert [env.step({"player_0": 1, "player_1": side})[0]["player_0"][8] for side in (1, 2, 0)] == [-1, 1, 0]
    assert env.fields("player_1")["main_input"] == 1


def test_an_episode_depends_on_its_seed_and_actions_alone():
    env = teamplay.parallel_env("lander", max_steps=40)
    first = fly(env, 7, (1, 0))
    assert not data_equivalence(first, fly(env, 8, (1, 0)))
    assert data_equivalence(first, fly(env, 7, (1, 0)), exact=True)
    assert data_equivalence(first, fly(pickle.loads(pickle.dumps(env)), 7, (1, 0)), exact=True)


def test_the_clock_truncates_and_a_crash_terminates():
    for steps, flags in ((40, (False, True)), (1000, (True, False))):
        *_, terminated, truncated = fly(teamplay.parallel_env("lander", max_steps=steps), 0, (0, 0))[-1]
        assert (terminated["player_0"], truncated["player_0"]) == flags


def test_observations_are_the_callers_to_change():
    env = teamplay.parallel_env("lander", max_steps=40)
    env.reset(seed=0)
    seen = env.step({"player_0": 0, "player_1": 0})[0]
    seen["player_0"][:] = 9
    assert (seen["player_1"] != 9).all() and (env.fields("player_0")["lander"] != 9).all()


@pytest.mark.parametrize("action", [2, -1, 0.5, None, [0, 1]])
def test_a_bad_action_is_refused(action):
    env = teamplay.gym_env("lander", "random", max_steps=40)
    env.reset(seed=0)
    with pytest.raises(TeamplayError, match="seat 0 must be a whole number from 0 to 1"):
        env.step(action)


def test_a_step_outside_an_episode_is_refused():
    env = teamplay.parallel_env("lander", max_steps=40)
    for _ in ("before", "after"):
        with pytest.raises(TeamplayError, match="call reset"):
            env.step({"player_0": 0, "player_1": 0})
        fly(env, 0, (0, 0))


def test_each_episode_draws_a_partner_and_resets_it():
    outsider = Leftist()
    env = teamplay.gym_env("lander", ["random", outsider], max_steps=40)
    env.reset(seed=0)
    outsider.resets, drawn = 0, []
    for _ in range(30):
        drawn.append(env.reset()[1]["partner"])
        sides = {env.step(np.int64(0))[0][8] for _ in range(12)}
        assert (sides == {-1}) == (drawn[-1] == "Leftist")
    assert 5 < outsider.resets == drawn.count("Leftist") < 25


def test_you_can_take_the_other_seat():
    env = teamplay.gym_env("lander", "random", seat=1, max_steps=40)
    env.reset(seed=0)
    assert env.action_space.n == 3 and env.step(2)[0][8] == 1
