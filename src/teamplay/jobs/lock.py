"""One run at a time in a folder."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from teamplay.core.errors import TeamplayError


@contextmanager
def claim(folder: Path) -> Iterator[None]:
    """Hold `folder`, making it if need be. The system frees it when the process ends, however that happens."""
    lock = FileLock(folder / ".lock", blocking=False)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        lock.acquire()
    except Timeout:
        raise TeamplayError(f"{folder}: another run is using this folder; wait for it, or choose another") from None
    except OSError as error:
        raise TeamplayError(f"{folder}: cannot write a run there ({error.strerror})") from None
    try:
        yield
    finally:
        lock.release()
