"""Self-play in Overcooked beside IPPO on JaxMARL's version of it."""

from collections.abc import Iterator

from teamplay.benchmarks import ours
from teamplay.benchmarks.harness import Row, best_rate, cores, in_processes, rate, require

GOAL = 220
PEER_NAME = "JaxMARL with a stand-in for its {} IPPO"
RING = {"game.layout": "counter_circuit_o_1order"}
PEER_RING = "overcooked_v2", {"layout": "counter_circuit", "agent_view_size": 2}
ROOM = {"game.layout": "cramped_room", "game.view": "full", "steps.teammate": 500_000, "validation.every": 13_000}

# The preset's network on the peer's terms: its epochs, whole sequences, and no scripted teacher.
SAME = {
    "ppo": {"games": 32, "horizon": 128, "sequence": 128, "epochs": 4, "minibatches": 4},
    "guidance.imitation": 0.0,
    "validation": {"every": 20_000, "episodes": 1},
}


def training() -> Iterator[Row]:
    require("jaxmarl")
    from teamplay.benchmarks import grid_ippo as ippo

    same = ippo.Recipe(*PEER_RING, "recurrent", memory=64, games=32, horizon=128, minibatches=4)
    own = rate(ours.learn, "overcooked", RING | SAME, processes=cores(), seconds=5)
    peer = best_rate(ippo.learn, same, seconds=5)
    yield Row.of_rates("grid-train, same network", own, peer, PEER_NAME.format("recurrent"), "steps/s")

    # An update of its own 256 x 256 steps would take half an hour, as XLA's CPU convolutions are slow inside loops.
    usual = ippo.Recipe(*PEER_RING, "convolutional", memory=128, games=4, horizon=32, minibatches=1)
    own = rate(ours.learn, "overcooked", RING | {"validation.every": 50_000}, processes=cores(), seconds=5)
    peer = rate(ippo.learn, usual, processes=cores(), seconds=5)
    yield Row.of_rates("grid-train, own defaults", own, peer, PEER_NAME.format("recurrent"), "steps/s")

    fastest = ippo.Recipe("overcooked", {}, "dense", memory=0, games=16, horizon=128, minibatches=4)
    [(seconds, compiling, steps)] = in_processes(
        1, cores(), ours.seconds_to_score, "overcooked", ROOM, GOAL, "training"
    )
    [(peer_seconds, peer_compiling, peer_steps)] = in_processes(1, cores(), ippo.seconds_to_score, fastest, GOAL, 0)
    details = {
        "compile_seconds": round(compiling, 1),
        "peer_compile_seconds": round(peer_compiling, 1),
        "steps": steps,
        "peer_steps": peer_steps,
    }
    name = f"grid-train, time to a score of {GOAL} in cramped_room, compilation included"
    yield Row(name, seconds, peer_seconds, PEER_NAME.format("dense"), "s", peer_seconds / seconds, details)
