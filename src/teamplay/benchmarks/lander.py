"""The lander beside EnvPool's, and training on it beside sb3-contrib's RecurrentPPO."""

from collections.abc import Iterator

from teamplay.benchmarks import lander_peers as peers
from teamplay.benchmarks import ours
from teamplay.benchmarks.harness import Row, best_rate, cores, in_processes, rate, require
from teamplay.games.lander.game import Lander

GOAL = 200
PEER_SECONDS = 600
"""The longest that the peer is given to reach the goal."""

# The peer's network and batches, in our terms and in its own.
SAME = {
    "network": {"encoder": [], "cell": "lstm", "memory": 64, "head": [64], "separate_critic": True},
    "ppo": {"games": 32, "horizon": 128, "sequence": 128, "epochs": 4, "minibatches": 4},
    "validation": {"every": 40_000, "episodes": 1},
}
PEER_SAME = {
    "games": 32,
    "n_steps": 128,
    "n_epochs": 4,
    "batch_size": 1024,
    "policy_kwargs": {"lstm_hidden_size": 64, "net_arch": [64]},
}


def simulation() -> Iterator[Row]:
    """Random inputs mostly crash. The scripted pilot lands, so it spends much of its time on the ground."""
    require("envpool")
    for player in ("random", "scripted"):
        own = rate(ours.simulate, Lander(spawn="centre"), player, 512, processes=cores(), seconds=5)
        peer = max(best_rate(peers.envpool_steps, player, games, seconds=3) for games in (64, 512))
        yield Row.of_rates(f"lander-sim, {player} pilot", own, peer, "EnvPool", "frames/s")


def training() -> Iterator[Row]:
    require("sb3_contrib", "Box2D")
    centre = {"game.spawn": "centre"}
    for name, own_settings, peer_settings in (("same network", SAME, PEER_SAME), ("own defaults", {}, {"games": 1})):
        own = rate(ours.learn, "lander", centre | own_settings, processes=cores(), seconds=10)
        peer = best_rate(peers.sb3_updates, peer_settings, seconds=15)
        yield Row.of_rates(f"lander-train, {name}", own, peer, "sb3-contrib RecurrentPPO", "frames/s")

    [(seconds, compiling, frames)] = in_processes(1, 1, ours.seconds_to_score, "lander", centre, GOAL, "training")
    [(peer_seconds, peer_frames, reached)] = in_processes(1, cores(), peers.sb3_seconds_to_score, GOAL, PEER_SECONDS)
    details = {
        "compile_seconds": round(compiling, 1),
        "frames": frames,
        "peer_frames": peer_frames,
        "peer_reached": reached,
    }
    name = f"lander-train, time to a return of {GOAL}, compilation included"
    yield Row(name, seconds, peer_seconds, "sb3-contrib RecurrentPPO", "s", peer_seconds / seconds, details)
