"""Run one task with the library and with its peers: compare the results, then time and memory."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

from benchmarks.measurement import Cost, Meter, measure_best_times, measure_this_process

# The workload at each size, as a multiple of the usual workload.
SIZES = {"small": 0.1, "usual": 1.0, "large": 10.0}


class ResultMismatchError(Exception):
    """The library and a peer returned different results, so their times are not comparable."""


@dataclass(frozen=True)
class BenchmarkCase:
    """Every peer must pass `results_match(library result, peer result)`."""

    description: str
    run_library: Callable[[], Any]
    peers: dict[str, Callable[[], Any]]
    results_match: Callable[[Any, Any], Any]
    meter: Meter = measure_this_process


class Benchmark(NamedTuple):
    """`prepare` builds the case for a scale in `SIZES`; `target` is the minimum speedup."""

    name: str
    target: float
    prepare: Callable[[float], BenchmarkCase]
    sizes: tuple[str, ...] = tuple(SIZES)


class Result(NamedTuple):
    """The costs of the library and of the fastest peer."""

    benchmark: Benchmark
    size: str
    description: str
    peer: str
    library_cost: Cost
    peer_cost: Cost

    @property
    def speedup(self) -> float:
        return self.peer_cost.seconds / self.library_cost.seconds


def run_benchmark(benchmark: Benchmark, size: str) -> Result:
    case = benchmark.prepare(SIZES[size])
    actual, library_cost = case.meter(case.run_library)
    first_costs = [library_cost]
    for name, peer in case.peers.items():
        expected, cost = case.meter(peer)
        first_costs.append(cost)
        if not case.results_match(actual, expected):
            raise ResultMismatchError(f"{benchmark.name} ({size}): the result differs from {name}.")
    tasks = [case.run_library, *case.peers.values()]
    library_cost, *peer_costs = measure_best_times(tasks, first_costs)
    peer_cost, name = min(zip(peer_costs, case.peers))
    return Result(benchmark, size, case.description, name, library_cost, peer_cost)
