"""The one exception that is meant for users' eyes."""

from collections.abc import Iterable
from difflib import SequenceMatcher


class TeamplayError(Exception):
    """Bad input, or a run that cannot go on. The message is one line that names the cause."""


def unknown(kind: str, name: str, choices: Iterable[str]) -> TeamplayError:
    """The error for a name that is not among `choices`, with the nearest one if any is close."""
    known = {choice.lower(): choice for choice in choices}
    typed = name[:200].lower()

    def likeness(choice: str) -> tuple[float, list[bool]]:
        # Of two that are equally near, the one that starts as typed is the likelier.
        return SequenceMatcher(None, choice, typed).ratio(), list(map(str.__eq__, choice, typed))

    nearest = sorted((choice for choice in known if likeness(choice)[0] >= 0.6), key=likeness)
    hint = f"did you mean {known[nearest[-1]]!r}?" if nearest else f"choose from {', '.join(known.values())}"
    return TeamplayError(f"unknown {kind} {name[:200]!r}; {hint}")
