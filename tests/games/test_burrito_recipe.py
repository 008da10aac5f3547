"""The shortest way for one cook to serve its first burrito: found by search, then played in the game."""

import heapq
from functools import cache

import jax
import numpy as np
import pytest

from teamplay.games.burrito.contents import CUT, NOTHING, READY_AGE
from teamplay.games.burrito.game import Burrito
from teamplay.games.burrito.interactions import interact
from teamplay.games.burrito.kitchen import INTERACT, STAY


def walks_from(kitchen, pose):
    """The fewest moves to every pose (cell, facing) that faces a slot."""
    paths, queue = {pose: ()}, [pose]
    for cell, facing in queue:
        for move in range(STAY):
            if (reached := (int(kitchen.wanted[cell, move]), move)) not in paths:
                paths[reached] = (*paths[cell, facing], move)
                queue.append(reached)
    return [
        (pose, int(kitchen.ahead[pose]), path) for pose, path in paths.items() if kitchen.ahead[pose] in kitchen.slots
    ]


def source_of(item):
    return "filling" if item in CUT else "plate" if "plate" in item else item


def shortest_recipe(kitchen):
    """Dijkstra's search over every order of the jobs and every choice of station. Nothing is parked on a counter."""
    walks = cache(lambda pose: walks_from(kitchen, pose))
    start = (int(kitchen.starts[0]), kitchen.start_facing), NOTHING, (), ("filling", "plate", "rice")
    queue, seen = [(0, start, ())], set()
    while True:
        time, node, actions = heapq.heappop(queue)
        if node == ():
            return actions
        if node in seen:
            continue
        seen.add(node)
        here, held, changes, unfetched = node
        changed = dict(changes)
        for pose, cell, path in walks(here):
            faced, since = changed.get(cell, (kitchen.start_contents[cell], 0))
            if faced.station in ("bin", "hatch") or (faced.station == "counter" and held != NOTHING):
                continue
            if faced.edible:
                path, faced = path + (STAY,) * (since + READY_AGE - time - len(path)), faced._replace(timer=READY_AGE)
            effect, path = interact(held, faced), (*path, INTERACT)
            while {"chop", "scrub"} & set(interact(effect.held, effect.content).events):
                effect, path = interact(effect.held, effect.content), (*path, INTERACT)
            fetched = held == NOTHING and faced.station not in ("board", "sink")
            if not effect.events or (fetched and source_of(effect.held) not in unfetched):
                continue
            after = changed | {cell: (effect.content, (time + len(path) - 1) * effect.content.edible)}
            left = tuple(source for source in unfetched if source != source_of(effect.held))
            node = () if "serve" in effect.events else (pose, effect.held, tuple(sorted(after.items())), left)
            heapq.heappush(queue, (time + len(path), node, actions + path))


@pytest.mark.parametrize(("layout", "steps"), [("open", 113), ("ring", 129), ("hallway", 137)])
def test_shortest_solo_recipe(layout, steps):
    game = Burrito(layout=layout)
    actions = np.array([(action, STAY) for action in shortest_recipe(game.kitchen)], np.int32)
    start = game.alone(game.reset(jax.random.key(0)), 0)
    _, outcomes = jax.lax.scan(lambda state, pair: game.step(state, pair, 0), start, actions)
    assert np.flatnonzero(outcomes.score[:, 0]).tolist() == [len(actions) - 1]
    assert len(actions) == steps
