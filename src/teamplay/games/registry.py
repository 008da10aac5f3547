"""Games by name, and their description in files."""

import sys
from collections.abc import Mapping
from typing import Any

from teamplay.core.errors import TeamplayError, unknown
from teamplay.core.imports import import_object
from teamplay.games.protocol import Game

GAMES = {
    "lander": "teamplay.games.lander.game:Lander",
    "overcooked": "teamplay.games.overcooked.game:Overcooked",
    "burrito": "teamplay.games.burrito.game:Burrito",
    "mining": "teamplay.games.mining.game:Mining",
}


def game_class(name: str) -> type[Game]:
    if name.lower() not in GAMES and ":" not in name:
        raise unknown("game", name, GAMES)
    found = import_object(GAMES.get(name.lower(), name))
    if not (isinstance(found, type) and issubclass(found, Game)):
        raise TeamplayError(f"{name} is not a subclass of teamplay.Game")
    if missing := sorted(found.__abstractmethods__):
        raise TeamplayError(f"the game {name} lacks {', '.join(missing)}")
    return found


def make_game(name: str, /, **settings: Any) -> Game:
    """A game by its name, or your own as `package.module:Class`, with some of its settings changed."""
    return game_class(name).parse(settings, prefix="game.")


def name_of(game: Game) -> str:
    path = f"{type(game).__module__}:{type(game).__qualname__}"
    return next((name for name, known in GAMES.items() if known == path), path)


def describe(game: Game) -> dict[str, Any]:
    """What a file stores to rebuild `game`."""
    return {"name": name_of(game), "rules_version": game.rules_version, "settings": game.model_dump(mode="json")}


def rebuild(description: Mapping[str, Any]) -> Game:
    """The game that a file describes."""
    name = description["name"]
    # Importing runs code, so a file may only name a module that its user has already chosen to load.
    if ":" in name and name.partition(":")[0] not in sys.modules:
        raise TeamplayError(f"it is for the game {name!r}; import that first, or pass --set game.name={name}")
    game = make_game(name, **description["settings"])
    if description["rules_version"] != game.rules_version:
        raise TeamplayError(
            f"it is for version {description['rules_version']} of the rules of {name}, not {game.rules_version}"
        )
    return game
