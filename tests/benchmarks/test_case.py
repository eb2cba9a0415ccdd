import sys
import time

import pytest

from benchmarks import measurement
from benchmarks.case import Benchmark, BenchmarkCase, ResultMismatchError, run_benchmark

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="peak memory is read from Linux")


def create_benchmark(**peers):
    case = BenchmarkCase("four numbers", lambda: sum(range(4)), peers, int.__eq__)
    return Benchmark("sum", 1, lambda scale: case)


def test_the_fastest_peer_is_reported(monkeypatch):
    monkeypatch.setattr(measurement, "ROUND_SECONDS", 0.01)
    benchmark = create_benchmark(slow=lambda: time.sleep(0.02) or 6, fast=lambda: 6)
    assert run_benchmark(benchmark, "small").peer == "fast"


def test_a_different_result_from_any_peer_is_rejected():
    with pytest.raises(ResultMismatchError, match=r"sum \(small\).*incorrect"):
        run_benchmark(create_benchmark(correct=lambda: 6, incorrect=lambda: 10), "small")
