"""What a job is: a function, its arguments and the files of other jobs that it reads."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple


class Cost(NamedTuple):
    """Estimates, for the order of work, the progress bar and dry runs. They are no part of a job's key."""

    seconds: float
    memory_mb: float
    disk_mb: float


@dataclass(frozen=True)
class Workspace:
    folder: Path
    """For results. It starts empty on every attempt."""
    scratch: Path
    """For checkpoints. It survives a kill or a failure, and is deleted when the job is done."""
    progress: Callable[[float], None] = lambda share: None
    """Takes the share of the job that is done. On Ray, checkpoints leave the node during these calls."""


@dataclass(frozen=True)
class Job:
    """A call of `function(workspace, **arguments)` in a worker. Its name is unique in a graph.

    Arguments are JSON scalars, pydantic models, `Output`s and `Path`s of existing files, nested in tuples, lists,
    named tuples and dicts. The function receives each `Output` as a `Path`.
    """

    name: str
    function: Callable[..., None] = field(compare=False, repr=False)
    arguments: Mapping[str, Any] = field(compare=False, repr=False)
    cost: Cost = field(compare=False, repr=False)

    def output(self, file: str) -> "Output":
        return Output(self, file)

    @cached_property
    def needs(self) -> tuple["Job", ...]:
        """The jobs whose outputs it reads."""
        return tuple(dict.fromkeys(output.job for output in leaves(self.arguments, Output)))


@dataclass(frozen=True)
class Output:
    """A file that `job` writes in its folder."""

    job: Job
    file: str


def replace_leaves(value: Any, kind: type, change: Callable[[Any], Any]) -> Any:
    """A copy of nested arguments in which `change` has been applied to each value of one `kind`."""
    if isinstance(value, kind):
        return change(value)
    if isinstance(value, Mapping):
        return {name: replace_leaves(item, kind, change) for name, item in value.items()}
    if isinstance(value, tuple | list):
        rebuild = getattr(value, "_make", type(value))
        return rebuild(replace_leaves(item, kind, change) for item in value)
    return value


def leaves(value: Any, kind: type) -> list[Any]:
    found: list[Any] = []
    replace_leaves(value, kind, found.append)
    return found
