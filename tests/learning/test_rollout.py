import jax
import numpy as np

from teamplay.agents.limits import Limited, LimitSettings
from teamplay.agents.network import NetworkSettings
from teamplay.agents.pool import Pool, stack
from teamplay.agents.trained import Trained
from teamplay.games.lander.game import Lander
from teamplay.learning.episodes import play
from teamplay.learning.rollout import collect, open_arena, open_tables, rollout
from teamplay.learning.table import Role, draw_noise

GAME = Lander(max_steps=20)
PILOT = Role(Trained.new(GAME, (0,), ("lander",), NetworkSettings(), seed=0), (0,))
PARTNERS = [
    Limited(Trained.new(GAME, (1,), ("lander", "side_input"), NetworkSettings(), seed), LimitSettings().draw(seed))
    for seed in range(4)
]


def test_memory_delays_and_the_partner_are_fresh_in_each_episode():
    lineup = (PILOT, Role(Pool.of(PARTNERS), (1,)))

    @jax.jit
    def run(key):
        arena, _ = collect(GAME, lineup, open_arena(open_tables(GAME, lineup, key, 400)), key, 20)
        noise = jax.vmap(jax.vmap(lambda key: draw_noise(GAME, lineup, key)))(jax.random.split(key, (1, 400)))
        return arena, rollout(GAME, lineup, arena, noise, open_tables(GAME, lineup, jax.random.key(9), 401))[0]

    ended, begun = jax.device_get(run(jax.random.key(0)))
    assert ended.over.all() and begun.fresh.all() and not begun.tables.state.frame.any()
    for arena, used in ((ended, True), (begun, False)):
        hidden, (_, limited) = arena.tables.memories
        assert all(part.any() == used for part in jax.tree.leaves((hidden, limited)))
    before, after = (arena.tables.memories[1].member for arena in (ended, begun))
    assert 0.15 < np.mean(before == after) < 0.35
    assert np.bincount(after).min() > 70


def test_an_episode_depends_on_its_seed_alone():
    lineup = (PILOT, Role(PARTNERS[0], (1,)))
    first, second = play(GAME, lineup, [1, 2, 3, 4]), play(GAME, lineup, [4, 9, 9, 1])
    np.testing.assert_array_equal(first.actions[:20, [0, 3]], second.actions[:20, [3, 0]])
    np.testing.assert_array_equal(first.score[:20, [0, 3]], second.score[:20, [3, 0]])
    assert (first.score[:20, 0] != first.score[:20, 1]).any()


def test_each_member_of_a_stack_keeps_its_own_games():
    slotted = play(GAME, (PILOT, Role(stack(PARTNERS), (1,), slotted=True)), [5] * 4)
    for place, partner in enumerate(PARTNERS):
        single = play(GAME, (PILOT, Role(partner, (1,))), [5] * 4)
        np.testing.assert_array_equal(slotted.actions[:20, place], single.actions[:20, 0])
    assert len(np.unique(slotted.actions[:20], axis=1)[0]) > 1
