"""Experiments that take seconds."""

from pathlib import Path

LANDER = {
    "methods": "ccp,pbt,fcp,marl",
    "replicates": 1,
    "episodes": 3,
    "solo_pilots": 0,
    "game.max_steps": 60,
    "pools": {"training": 3, "validation": 1, "test": 2, "hosts": 2},
    "steps": {"pilot": 2000, "partner": 2000, "teammate": 2000, "turn": 500},
    "network": {"encoder": [], "memory": 4},
    "ppo": {"games": 8, "horizon": 16, "minibatches": 2},
    "validation": {"every": 1000, "episodes": 25},
}

# A user's own game. It compiles several times faster than the lander.
PROBE = """
replicates = 2
episodes = 6
game = { name = "support.probes:Probe" }
pools = { test = 2 }
steps = { teammate = 40_000 }
network = { encoder = [], memory = 8 }
ppo = { games = 32, horizon = 16, sequence = 8, learning_rate = 1e-2, reward_scale = 1.0 }
validation = { every = 5000, episodes = 32, patience = 0 }
"""


def files_under(folder: Path):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}
