"""Who takes part in cross-play, from however a user names them, and who sits where."""

import dataclasses
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from teamplay.agents.catalogue import load_all
from teamplay.agents.named import NamedAgent
from teamplay.agents.provenance import Provenance
from teamplay.agents.untrained import Outside, Random, Scripted
from teamplay.core.errors import TeamplayError
from teamplay.core.imports import import_object
from teamplay.games.protocol import Game
from teamplay.games.registry import game_class, make_game, name_of
from teamplay.learning.table import Lineup, Role

STAND_INS = {"random": Random, "scripted": Scripted}
CLASS_NAME = re.compile(r"[\w.]+:[\w.]+")

Source = Any
"""A file, a folder, a shipped name, "random", "scripted", `package.module:Class`, a loaded agent, or any object with
`reset` and `act`."""


@dataclass(frozen=True, eq=False)
class Entrant:
    named: NamedAgent
    group: str
    """Its method as an agent, or its pool as a partner."""
    index: int = 0
    outsider: Any = None
    """The object that chooses its actions, if they come from outside JAX."""


def stand_in(name: str, game: Game, outsider: Any = None, seats: tuple[int, ...] = ()) -> Entrant:
    """An entrant that can take any seat, or any of `seats`."""
    seats = (0,) if game.interchangeable_seats else seats or tuple(range(game.seats))
    agent = (STAND_INS[name] if outsider is None else Outside)(game, seats)
    return Entrant(NamedAgent(name, agent, Provenance()), name, outsider=outsider)


def lineup_of(game: Game, agent: Entrant, partner: Entrant) -> Lineup:
    """The agent takes the first seat that leaves the partner ones it can fill."""
    own, other = agent.named.actor, partner.named.actor
    for place in own.seats:
        rest = [each for each in range(game.seats) if each != place]
        if game.interchangeable_seats or set(rest) <= set(other.seats):
            return (Role(own, (place,)), *(Role(other, (each,)) for each in rest))
    raise TeamplayError(f"{agent.named.name} and {partner.named.name} cannot pair: both play seat {own.seats[0]} only")


def gather(sides: Sequence[Source | Sequence[Source]], settings: Mapping[str, Any]) -> tuple[Game, list[list[Entrant]]]:
    """The game and each side's entrants. The game is the first stored agent's, changed by `settings`."""
    if ":" in str(settings.get("name", "")):
        game_class(settings["name"])  # Files for a user's game open only once it is imported.
    listed = [list(side) if isinstance(side, list | tuple) else [side] for side in sides]
    if not all(listed):
        raise TeamplayError("name at least one agent and one partner")
    opened = [[(source, _open(source)) for source in side] for side in listed]
    stored = [each for side in opened for _, found in side for each in found if isinstance(each, NamedAgent)]
    game = _game(stored, settings)
    for named in stored:
        check_fit(game, named, settings)
    return game, [_label(game, side) for side in opened]


def _open(source: Source) -> list[Any]:
    if isinstance(source, str) and source in STAND_INS:
        return [source]
    if isinstance(source, str) and CLASS_NAME.fullmatch(source) and not Path(source).exists():
        source = import_object(source)
    if isinstance(source, str | Path):
        return list(load_all(source))
    if isinstance(source, type):
        try:
            source = source()
        except TypeError as error:
            raise TeamplayError(f"cannot make a {source.__name__} without arguments: {error}") from None
    if not isinstance(source, NamedAgent) and not all(
        callable(getattr(source, name, None)) for name in ("reset", "act")
    ):
        raise TeamplayError(
            f"an agent of your own needs the methods reset and act, which {type(source).__name__} lacks"
        )
    return [source]


def _game(stored: Sequence[NamedAgent], settings: Mapping[str, Any]) -> Game:
    changes = dict(settings)
    home = stored[0].agent.game if stored else None
    name = changes.pop("name", None) or (home and name_of(home))
    if not name:
        raise TeamplayError("nobody here says which game to play; set game.name")
    return make_game(name, **(home.model_dump() if home and name_of(home) == name else {}) | changes)


def check_fit(game: Game, named: NamedAgent, chosen: Mapping[str, Any] = {}) -> None:
    """Refuse an agent that was made for another game or, unless the user has `chosen` one, for another layout."""
    home = named.agent.game
    if type(home) is not type(game):
        raise TeamplayError(f"{named.name} is for the game {name_of(home)}, not {name_of(game)}")
    try:
        hosted = game.hosting(home)
    except TeamplayError as error:
        raise TeamplayError(f"{named.name}: {error}") from None
    if "layout" not in chosen and getattr(home, "layout", None) != getattr(game, "layout", None):
        raise TeamplayError(f"{named.name} was made for another layout; to play it here anyway, set game.layout")
    for name in named.agent.fields:
        if (made_for := home.fields[name].shape) != (found := hosted.fields[name].shape):
            raise TeamplayError(f"{named.name} reads the field {name!r} in shape {made_for}, but here it is {found}")


def _label(game: Game, side: Sequence[tuple[Source, list[Any]]]) -> list[Entrant]:
    """Agents of one method form one group, unless they come from different places and would take the same index."""
    placed = [(source, _entrant(game, each)) for source, found in side for each in found]
    taken = Counter((entrant.group, entrant.named.provenance.purpose, entrant.index) for _, entrant in placed)
    clashing = {group for (group, _, _), count in taken.items() if count > 1}
    entrants: list[Entrant] = []
    used: set[tuple[str, int]] = set()
    for source, entrant in placed:
        group, index, named = entrant.group, entrant.index, entrant.named
        if group in clashing and isinstance(source, str | Path) and entrant.outsider is None:
            group = f"{group} ({_short(source)})"
        while (group, index) in used:
            index += 1
        used.add((group, index))
        if any(other.named.name == named.name for other in entrants):
            named = dataclasses.replace(named, name=f"{named.name} ({len(entrants) + 1})")
        entrants.append(Entrant(named, group, index, entrant.outsider))
    return entrants


def _short(source: str | Path) -> str:
    """Reports are shared, so they name no more of a path than its last three parts."""
    path = Path(source)
    return "/".join(path.relative_to(path.anchor).with_suffix("").parts[-3:])


def _entrant(game: Game, found: Any) -> Entrant:
    if isinstance(found, NamedAgent):
        return Entrant(found, found.provenance.method, found.provenance.index)
    return stand_in(found, game) if isinstance(found, str) else stand_in(type(found).__name__, game, found)
