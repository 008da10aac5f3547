"""A task on a machine that shares no disk with the run: inputs, checkpoints and results travel as bytes."""

import functools
import pickle
import socket
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from importlib.metadata import version
from itertools import count
from pathlib import Path
from queue import SimpleQueue
from typing import NamedTuple, Self

from teamplay.core.errors import TeamplayError
from teamplay.jobs.job import replace_leaves
from teamplay.jobs.sources import module_file, read_source
from teamplay.jobs.task import Task, files_in


class Parcel(NamedTuple):
    """A file or a folder in transit."""

    name: str
    files: dict[Path, bytes]

    @classmethod
    def pack(cls, path: Path) -> Self:
        return cls(path.name, {file.relative_to(path): file.read_bytes() for file in files_in(path)})

    def unpack(self, parent: Path) -> Path:
        path = parent / self.name
        if not self.files:
            path.mkdir(parents=True, exist_ok=True)
        for name, content in self.files.items():
            (path / name).parent.mkdir(parents=True, exist_ok=True)
            (path / name).write_bytes(content)
        return path


class Code(NamedTuple):
    """What the keys were made from. A node that ran anything else would file its results under a false key."""

    jax_version: str
    fingerprints: tuple[tuple[str, str], ...]


class Message(NamedTuple):
    share: float | None = None
    scratch: Parcel | None = None
    results: Parcel | None = None


def perform_on_node(code: Code, pickled_task: bytes, scratch: Parcel) -> Iterator[Message]:
    """Run a task whose paths are parcels. It comes pickled, so that nothing is imported before the code is checked."""
    check(code)
    task: Task = pickle.loads(pickled_task)
    with tempfile.TemporaryDirectory(prefix="teamplay-") as folder:
        # A folder for each input, since several may have one name.
        places = (Path(folder, str(number)) for number in count())
        arguments = replace_leaves(task.arguments, Parcel, lambda parcel: parcel.unpack(next(places)))
        here = replace(task, arguments=arguments, result=Path(folder, "job"))
        here.prepare()
        scratch.unpack(here.partial)
        try:
            yield from _messages(here)
        except TeamplayError as error:
            # A message may point to a checkpoint, which by then is in the run's folder and gone from this one.
            raise TeamplayError(str(error).replace(str(here.partial), str(task.partial))) from None
        yield Message(results=Parcel.pack(here.draft))


def _messages(task: Task) -> Iterator[Message]:
    def stamps() -> list[tuple[Path, int]]:
        return [(file, file.stat().st_mtime_ns) for file in files_in(task.scratch)]

    sent = stamps()
    messages: SimpleQueue[Message | None] = SimpleQueue()

    def report(share: float) -> None:
        # The job waits meanwhile, so the files of a checkpoint fit together.
        nonlocal sent
        before, sent = sent, stamps()
        messages.put(Message(share, Parcel.pack(task.scratch) if sent != before else None))

    with ThreadPoolExecutor(1) as thread:
        job = thread.submit(task.perform, report)
        job.add_done_callback(lambda _: messages.put(None))
        # Not `yield from`: Ray sends values into this generator, and a plain iterator cannot take them.
        while (message := messages.get()) is not None:
            yield message
    if job.exception():
        yield Message(scratch=Parcel.pack(task.scratch))
    job.result()


@functools.cache
def check(code: Code) -> None:
    node = f"the node {socket.gethostname()}"
    if version("jax") != code.jax_version:
        raise TeamplayError(f"{node} has JAX {version('jax')}; install {code.jax_version} there, as on this machine")
    for module, fingerprint in code.fingerprints:
        file = module_file(module)
        if file is None or read_source(module, file).fingerprint != fingerprint:
            raise TeamplayError(f"{node} lacks this machine's version of {module}; install the same one there")
