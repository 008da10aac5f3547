"""The 22 numbers by which a flight is compared with people's."""

import math

import numpy as np

from teamplay.games.lander.physics import DT
from teamplay.games.lander.rules import LanderState
from teamplay.games.lander.terrain import WIDTH
from teamplay.games.protocol import Behaviour

FRAME_MS = 1000 * DT
BURST_FRAMES = round(100 / FRAME_MS)
NOTICEABLE_TILT = math.radians(5)
LEFT, RIGHT = 1, 2

LABELS = {
    "main_press_ms": "main press (ms)",
    "main_press_spread_ms": "main press spread (ms)",
    "main_gap_ms": "main gap (ms)",
    "main_presses_per_s": "main presses a second",
    "main_on_share": "main share of time on",
    "side_press_ms": "side press (ms)",
    "side_press_spread_ms": "side press spread (ms)",
    "side_gap_ms": "side gap (ms)",
    "side_presses_per_s": "side presses a second",
    "side_on_share": "side share of time on",
    "side_preference": "preference, left -1 to right 1",
    "bursts_per_s": "bursts a second",
    "idle_share": "share of time idle",
    "longest_idle_ms": "longest idle spell (ms)",
    "tilt_latency_ms": "tilt-correction latency (ms)",
    "mean_tilt_deg": "mean tilt (degrees)",
    "length_s": "episode length (s)",
    "return": "return",
    "final_tilt_deg": "final tilt (degrees)",
    "touchdown_horizontal_speed": "touchdown, sideways (m/s)",
    "touchdown_vertical_speed": "touchdown, vertical (m/s)",
    "final_distance_m": "final distance from pad (m)",
}


def _mean(values: np.ndarray) -> float:
    return float(values.mean()) if len(values) else math.nan


def _spells(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The first frame of each run of one non-zero value, and the frame after its last."""
    edges = np.flatnonzero(np.diff(values.astype(int), prepend=0, append=0))
    held = values[edges[:-1]] != 0
    return edges[:-1][held], edges[1:][held]


def _presses(control: str, inputs: np.ndarray) -> dict[str, float]:
    starts, ends = _spells(inputs)
    durations = FRAME_MS * (ends - starts)
    return {
        f"{control}_press_ms": _mean(durations),
        f"{control}_press_spread_ms": float(durations.std(ddof=1)) if len(durations) > 1 else math.nan,
        f"{control}_gap_ms": FRAME_MS * _mean(starts[1:] - ends[:-1]),
        f"{control}_presses_per_s": len(starts) / (DT * len(inputs)),
        f"{control}_on_share": _mean(inputs != 0),
    }


def _correction_frames(tilt: np.ndarray, side: np.ndarray) -> np.ndarray:
    """For each spell of noticeable tilt in which the pilot thrusts against it, the frames until they first do."""
    leaning = np.sign(tilt) * (np.abs(tilt) > NOTICEABLE_TILT)
    opposing = side == np.where(leaning > 0, RIGHT, LEFT)
    spells = (opposing[start:end] for start, end in zip(*_spells(leaning), strict=True))
    return np.array([spell.argmax() for spell in spells if spell.any()])


def measure(states: LanderState, actions: np.ndarray, rewards: np.ndarray) -> dict[str, float]:
    craft, (main, side), seconds = states.craft, actions.T, DT * len(actions)
    tilt = (np.asarray(craft.tilt, float) + math.pi) % math.tau - math.pi
    changes = np.flatnonzero(np.diff(actions, axis=0, prepend=0).any(1))
    idle = np.asarray(~actions.any(1))
    idle_starts, idle_ends = _spells(idle)
    # Every landing ends at rest, so speeds are read in the last frame before the ground is first met.
    touching = np.asarray(craft.legs[0].touching | craft.legs[1].touching)
    touchdown = int(touching[1:].argmax()) if touching[1:].any() else len(actions) - 1
    return {
        **_presses("main", main),
        **_presses("side", side),
        "side_preference": _mean(np.where(side[side != 0] == RIGHT, 1, -1)),
        "bursts_per_s": int((np.diff(changes) <= BURST_FRAMES).sum()) / seconds,
        "idle_share": _mean(idle),
        "longest_idle_ms": FRAME_MS * int((idle_ends - idle_starts).max(initial=0)),
        "tilt_latency_ms": FRAME_MS * _mean(_correction_frames(tilt[:-1], side)),
        "mean_tilt_deg": math.degrees(_mean(np.abs(tilt))),
        "length_s": seconds,
        "return": float(rewards[:, 0].sum(dtype=float)),
        "final_tilt_deg": math.degrees(abs(tilt[-1])),
        "touchdown_horizontal_speed": abs(float(craft.motion.x[touchdown])),
        "touchdown_vertical_speed": abs(float(craft.motion.y[touchdown])),
        "final_distance_m": abs(float(craft.origin[0][-1]) - WIDTH / 2),
    }


BEHAVIOUR = Behaviour(LABELS, measure, signed=("side_preference", "return"))
