"""Where an agent came from, so that a test partner can be shown to be a stranger."""

from typing import Literal

from pydantic import NonNegativeInt

from teamplay.core.settings import Settings

Purpose = Literal["teammate", "training", "validation", "test"]


class Provenance(Settings):
    method: str = "unknown"
    """The method that it belongs to, as its teammate or as one of its partners."""
    purpose: Purpose = "teammate"
    index: NonNegativeInt = 0
    """The replicate, or the place in the pool."""
    steps: NonNegativeInt = 0
    """How long these weights were trained."""
    lineage: tuple[str, ...] = ()
    """Names the training that made it, and every training whose weights that started from."""
    met: tuple[str, ...] = ()
    """The marks of every partner that it was trained or validated with."""
