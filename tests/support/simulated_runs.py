"""Run folders of made-up scores with known effects, for tests of the report."""

import itertools
import json

import jax
import numpy as np
import pandas as pd

from teamplay.games.registry import describe, make_game
from teamplay.recordings.episode import Episode
from teamplay.recordings.files import save_recording

PAPER = ("ccp", "pbt", "fcp", "marl")
METHOD_EFFECTS = {"ccp": 20, "pbt": 20, "fcp": 0, "marl": -40, "random": -400}
POOL_EFFECTS = {"ccp": -80, "alone": -100}


def episodes(methods, pools, replicates=1, partners=4, seeds=5, seed=0, grid=False):
    """A score is 250, plus the effects above, plus chance from the replicate, the partner and the episode."""
    rng, rows = np.random.default_rng(seed), []
    skill = {(pool, index): rng.normal(0, 10) for pool in pools for index in range(partners)}
    for method, replicate in itertools.product(methods, range(replicates)):
        strength = 250 + METHOD_EFFECTS.get(method, 0) + rng.normal(0, 4)
        for pool in pools:
            lone = pool in ("self", "alone")
            for index, number in itertools.product(range(1 if lone else partners), range(seeds)):
                name = f"{method}-{replicate}" if lone else f"{pool}-test-{index}"
                rows.append(
                    {
                        "method": method,
                        "replicate": replicate,
                        "pool": pool,
                        "partner": name,
                        "partner_id": f"id of {name}",
                        "constrained": pool == "ccp",
                        "seat": number % 2 if grid else 0,
                        "seed": number,
                        "score": strength
                        + POOL_EFFECTS.get(pool, 0)
                        + skill[pool, index] * (not lone)
                        + rng.normal(0, 10),
                        "length": 300,
                        "overlap": "weights" if pool == "self" else "",
                        "work_share": (0.8, 0.2)[number % 2] if grid else np.nan,
                        "event_landed": 1,
                    }
                )
    return pd.DataFrame(rows)


def write_run(folder, table, game=None, title="Simulated", **tables):
    folder.mkdir(parents=True)
    about = {
        "format_version": 1,
        "command": "run",
        "title": title,
        "budget": "quick",
        "seed": 0,
        "game": describe(game or make_game("lander")),
        "shared_pools": True,
        "versions": {"teamplay": "0.1.0"},
    }
    (folder / "run.json").write_text(json.dumps(about))
    for name, each in {"episodes": table, **tables}.items():
        each.to_parquet(folder / f"{name}.parquet")
    return folder


def training_tables(methods, agents=2):
    rng, curves, steps = np.random.default_rng(0), [], np.arange(12) * 100_000
    kinds = [("pilot", "pilot"), *itertools.product(methods, ("partner", "teammate"))]
    for (method, kind), index in itertools.product(kinds, range(agents)):
        scores = 260 - 500 * np.exp(-steps / rng.uniform(1e5, 3e5)) + rng.normal(0, 10, len(steps))
        about = {"agent": f"{method}-{kind}-{index}", "method": method, "kind": kind, "guided": False}
        curves.append(pd.DataFrame({**about, "steps": steps, "validation": scores}))
    partners = [
        {
            "partner": f"ccp-{purpose}-{index}",
            "pool": "ccp",
            "purpose": purpose,
            "processing_ms": rng.uniform(80, 110),
            "mechanical_ms": rng.uniform(60, 80),
            "velocity_fraction": 0.07 + 0.04 * acuity,
            "angle_fraction": 0.045 + 0.035 * acuity,
        }
        for purpose in ("training", "test")
        for index, acuity in enumerate(rng.uniform(size=max(agents, 4)))
    ]
    solo = [
        {"group": group, "pilot": f"{group}-{pilot}", "seed": seed, "score": level + rng.normal(0, 10), "length": 300}
        for group, level in (("unconstrained", 280), ("constrained", 240))
        for pilot, seed in itertools.product(range(agents), range(10))
    ]
    calibration = [
        {"agent": "ccp-0", "steps": 1000 * snapshot, "seed": seed, "score": 10 * snapshot + rng.normal(0, 20)}
        for snapshot, seed in itertools.product(range(10), range(100))
    ]
    tables = {"partners": partners, "solo": solo, "calibration": calibration}
    return {"curves": pd.concat(curves), **{name: pd.DataFrame(rows) for name, rows in tables.items()}}


def flight(name, hold, seed, person=False, frames=40):
    """A recording of a lander that hangs still while random inputs are each held for `hold` frames."""
    game, rng = make_game("lander"), np.random.default_rng(seed)
    states = jax.tree.map(
        lambda value: np.repeat(np.asarray(value)[None], frames + 1, 0), game.reset(jax.random.key(seed))
    )
    actions = rng.integers(0, (2, 3), (frames, 2), np.int32).repeat(hold, 0)[:frames]
    rewards, noise = np.ones((frames, 2), np.float32), np.zeros((frames, 2), np.float32)
    return Episode(game, (name, name), (person, person), seed, states, actions, rewards, noise)


def write_solo(folder, group, hold, person=False):
    flights = [flight(f"{group}-{seed % 4}", hold, 100 * hold + seed, person) for seed in range(12)]
    save_recording(folder / "recordings" / f"solo-{group}.recording", flights)
