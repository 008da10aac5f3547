"""Episodes in the format `overcooked-trace/1`, in which the human games are recorded: a header, then a line a step."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from teamplay.core.errors import TeamplayError
from teamplay.games.overcooked.game import Overcooked
from teamplay.games.overcooked.layout_file import LayoutKeys
from teamplay.games.overcooked.pieces import KINDS, NOTHING, Recipe, soup_of
from teamplay.games.overcooked.rules import IDLE, State

SCHEMA = "overcooked-trace/1"
FILE_SYMBOLS = str.maketrans("#.otdpwAB", "X OTDPS12")


def read_header(header: Mapping[str, Any]) -> tuple[Overcooked, State]:
    """The game that a trace was played in, and the state before its first step."""
    if header.get("schema") != SCHEMA:
        raise TeamplayError(f"its schema is {header.get('schema')!r:.40}, where {SCHEMA!r} is needed")
    try:
        keys = LayoutKeys.parse({**header["settings"], "grid": "\n".join(header["grid"]).translate(FILE_SYMBOLS)})
        layout = keys.layout(header["layout"])
        game = Overcooked.parse({"layout": layout, "dynamics": header["dynamics"], "max_steps": header["horizon"]})
        return game, read_state(game, header["state"])
    except KeyError as error:
        raise TeamplayError(f"its header lacks {error}") from None
    except (ValueError, TypeError, IndexError) as error:
        raise TeamplayError(f"its header is damaged: {str(error).splitlines()[0]}") from None


def read_state(game: Overcooked, recorded: Mapping[str, Any]) -> State:
    """A recorded state, in NumPy arrays. Traces do not say how long a ready soup has waited, so its timer is 0."""
    kitchen = game.kitchen

    def cell_of(thing: Mapping[str, Any]) -> int:
        x, y = thing["pos"]
        return int(np.ravel_multi_index((y, x), kitchen.shape))

    items, timers = np.full(kitchen.off_map + 1, NOTHING, np.uint8), np.full(len(kitchen.pots), IDLE, np.int32)
    for thing in recorded["objects"]:
        cell = cell_of(thing)
        items[cell] = _item(thing)
        if thing.get("tick", -1) >= 0:
            timers[kitchen.pots == cell] = kitchen.cook_times[items[cell]] - thing["tick"]
    cooks = np.array([(cell_of(cook), cook["dir"], _item(cook["held"])) for cook in recorded["cooks"]], np.int32)
    return State._make((np.array(recorded["t"], np.int32), *cooks.T, items, timers))


def _item(thing: Mapping[str, Any] | None) -> int:
    if thing is None:
        return NOTHING
    return (
        soup_of(Recipe(thing["onions"], thing["tomatoes"])) if thing["kind"] == "soup" else KINDS.index(thing["kind"])
    )
