"""How every benchmark measures: in fresh processes, with compilation timed apart."""

import multiprocessing
import os
import resource
import statistics
import time
from collections.abc import Callable
from importlib.util import find_spec
from typing import Any, NamedTuple

import loky

from teamplay.core.errors import TeamplayError
from teamplay.jobs.task import WORKER_ENVIRONMENT

WINDOWS = 5

Work = Callable[[], float]
"""Does a short piece of work, waits for it to end, and returns how many steps it was."""


class Rate(NamedTuple):
    """Steps a second over all processes: the median of `WINDOWS` windows, and their range."""

    median: float
    low: float
    high: float
    first_call_seconds: float
    """Imports, set-up and compilation."""
    memory_mb: float
    """The peak of one process."""


class Row(NamedTuple):
    name: str
    ours: float
    peer: float
    peer_name: str
    unit: str
    ratio: float
    """Above 1, we are ahead."""
    details: dict[str, Any]

    @staticmethod
    def of_rates(name: str, ours: Rate, peer: Rate, peer_name: str, unit: str) -> "Row":
        details = {
            "ours_range": [round(ours.low), round(ours.high)],
            "peer_range": [round(peer.low), round(peer.high)],
            "compile_seconds": round(ours.first_call_seconds, 1),
            "peer_start_seconds": round(peer.first_call_seconds, 1),
            "ours_memory_mb": round(ours.memory_mb),
            "peer_memory_mb": round(peer.memory_mb),
        }
        return Row(name, ours.median, peer.median, peer_name, unit, ours.median / peer.median, details)

    def as_dict(self) -> dict[str, Any]:
        return {name: value for name, value in self._asdict().items() if name != "details"} | self.details

    def as_text(self) -> str:
        details = ", ".join(f"{name.replace('_', ' ')} {value}" for name, value in self.details.items())
        figures = f"{self.ours:,.0f} against {self.peer:,.0f} {self.unit} for {self.peer_name}"
        return f"{self.name}: {self.ratio:,.1f}x; {figures}\n    {details}"


def require(*modules: str) -> None:
    if missing := [module for module in modules if find_spec(module) is None]:
        raise TeamplayError(f'{missing[0]} is not installed; the benchmarks need: pip install ".[bench]"')


def cores() -> int:
    return int(loky.cpu_count())


def in_processes(count: int, threads: int, function: Callable[..., Any], *arguments: Any) -> list[Any]:
    """`function(*arguments)` in each of `count` new processes."""
    environment = {name: str(threads) if value == "1" else value for name, value in WORKER_ENVIRONMENT.items()}
    with loky.ProcessPoolExecutor(count, env=environment, initializer=_keep_output_clean) as pool:
        return [future.result() for future in [pool.submit(function, *arguments) for _ in range(count)]]


def _keep_output_clean() -> None:
    """Peers print as they like, and the standard output may be JSON."""
    os.dup2(2, 1)


def rate(prepare: Callable[..., Work], *arguments: Any, processes: int, seconds: float) -> Rate:
    """How fast the work that `prepare(*arguments)` returns goes, with the cores shared among `processes`."""
    with multiprocessing.get_context("spawn").Manager() as manager:
        together = manager.Barrier(processes)
        results = in_processes(processes, cores() // processes, _time, together, seconds, prepare, arguments)
    windows, first_calls, memories = zip(*results, strict=True)
    totals = [sum(window) for window in zip(*windows, strict=True)]
    return Rate(statistics.median(totals), min(totals), max(totals), max(first_calls), max(memories))


def best_rate(prepare: Callable[..., Work], *arguments: Any, seconds: float) -> Rate:
    """The better of one process on all cores and one process on each."""
    return max(rate(prepare, *arguments, processes=count, seconds=seconds) for count in {1, cores()})


def _time(
    together: Any, seconds: float, prepare: Callable[..., Work], arguments: Any
) -> tuple[list[float], float, float]:
    start = time.perf_counter()
    try:
        work = prepare(*arguments)
        work()
    except BaseException:
        together.abort()
        raise
    first_call, rates = time.perf_counter() - start, []
    together.wait()
    for _ in range(WINDOWS):
        start, steps = time.perf_counter(), 0.0
        while (elapsed := time.perf_counter() - start) < seconds / WINDOWS:
            steps += work()
        rates.append(steps / elapsed)
    return rates, first_call, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
