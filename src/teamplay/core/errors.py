"""The one exception that is meant for users' eyes."""

from collections.abc import Iterable
from difflib import get_close_matches


class TeamplayError(Exception):
    """Bad input, or a run that cannot go on. The message is one line that names the cause."""


def unknown(kind: str, name: str, choices: Iterable[str]) -> TeamplayError:
    """The error for a name that is not among `choices`, with the nearest one if any is close."""
    known = {choice.lower(): choice for choice in choices}
    nearest = get_close_matches(name.lower(), known, n=1)
    hint = f"did you mean {known[nearest[0]]!r}?" if nearest else f"choose from {', '.join(known.values())}"
    return TeamplayError(f"unknown {kind} {name!r}; {hint}")
