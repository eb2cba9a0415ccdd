import pytest

from benchmarks import tables
from benchmarks.case import Benchmark, Result
from benchmarks.course import TARGET_SECONDS, LessonTiming
from benchmarks.measurement import Cost


def create_results(**overrides):
    speedups = dict.fromkeys(tables.CORE_GROUPS, 4) | overrides
    return [
        Result(Benchmark(name, 1, None), "usual", "data", "peer", Cost(1, 0), Cost(speedup, 0))
        for name, speedup in speedups.items()
    ]


def test_each_core_algorithm_has_equal_weight_in_the_geometric_mean():
    report = tables.format_results(create_results(kmeans=1, kmeans_sparse=16, pagerank=1000))
    assert "Geometric mean at the usual size: 4.00×" in report
    assert "missed" not in report


def test_one_slow_algorithm_misses_the_target_despite_a_high_mean():
    report = tables.format_results(create_results(kmeans=0.9, markov=1000))
    assert "none below 1×: **missed**" in report
    assert "`kmeans` (usual, target 1×)" in report


def test_a_partial_run_has_no_geometric_mean():
    assert "Geometric mean" not in tables.format_results(create_results()[1:])


def test_only_the_marked_section_of_the_page_is_replaced():
    page = tables.replace_results(tables.PAGE.read_text(encoding="utf-8"), "first report")
    assert tables.replace_results(page, "second report") == page.replace(
        "first report", "second report"
    )
    with pytest.raises(ValueError, match="Restore the markers"):
        tables.replace_results("# Performance", "report")


def test_course_report_names_the_worst_lesson_and_each_missed_limit():
    timings = [
        LessonTiming(number, seconds, megabytes, dict.fromkeys(TARGET_SECONDS, (cold, 0.05)))
        for number, seconds, megabytes, cold in [
            ("01", 16, 200, 0.5),
            ("37", 16, 1200, 3),
            ("44", 16, 1200, 0.7),
        ]
    ]
    report = tables.format_course(timings)
    assert "| First cell, cold | 0.70 | 3.00 (lesson 37) | 1 s: 2 of 3 |" in report
    assert "**Lessons over a limit:** 01, 37." in report
    for section in ("course", "grading"):
        page = tables.replace_results(tables.PAGE.read_text(), report, section)
        assert f"<!-- {section} -->\n{report}" in page
