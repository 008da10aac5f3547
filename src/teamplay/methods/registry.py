"""Methods by name."""

from teamplay.core.errors import TeamplayError, unknown
from teamplay.games.protocol import Game
from teamplay.games.registry import name_of
from teamplay.methods import ccp, fcp, marl, pbt, selfplay
from teamplay.methods.plan import Method

METHODS = {"ccp": ccp.METHOD, "pbt": pbt.METHOD, "fcp": fcp.METHOD, "marl": marl.METHOD, "selfplay": selfplay.METHOD}


def method_for(name: str, game: Game) -> Method:
    if name not in METHODS:
        raise unknown("method", name, METHODS)
    for need in METHODS[name].needs:
        if not need.met_by(game):
            raise TeamplayError(f"the method {name} needs {need.what}, which rules out {name_of(game)}")
    return METHODS[name]
