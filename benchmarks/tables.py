"""Format benchmark results as Markdown, and write them to docs/performance.md."""

import os
import platform
import re
from importlib.metadata import version
from itertools import batched, chain
from pathlib import Path
from statistics import geometric_mean, median

import psutil
from threadpoolctl import threadpool_info

from benchmarks.case import SIZES, Result
from benchmarks.course import TARGET_SECONDS, LessonTiming

PAGE = Path(__file__).parent.parent / "docs" / "performance.md"
LESSONS_PER_ROW = 3
PACKAGES = ["numpy", "scipy", "scikit-learn", "nltk", "markovify", "scikit-fuzzy", "networkx"]

# Name prefixes of the core algorithms. Each has equal weight in the geometric mean.
CORE_GROUPS = (
    "tfidf-words",
    "tfidf-bigrams",
    "collocations",
    "markov",
    "fuzzy",
    "kmeans",
    "logistic",
)
MIN_MEAN_SPEEDUP, MIN_GROUP_SPEEDUP = 3, 1


def describe_hardware() -> str:
    names = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    threads = sorted({f"{pool['user_api']} {pool['num_threads']}" for pool in threadpool_info()})
    packages = ", ".join(f"{name} {version(name)}" for name in PACKAGES)
    return (
        f"{' '.join([*names[:1], platform.machine()])}, {os.cpu_count()} cores, "
        f"{psutil.virtual_memory().total / 1e9:.0f} GB, {platform.system()}. "
        f"Threads: {', '.join(threads)}. Python {platform.python_version()}, {packages}."
    )


def format_results(results: list[Result]) -> str:
    """The geometric means, the table and the missed targets."""
    header = ["Benchmark", "Size", "Data", "Fastest peer", "Library, s", "Peer, s", "Speedup"]
    header += ["Library, MB", "Peer, MB"]
    paragraphs = [format_geometric_mean(results, size) for size in SIZES]
    paragraphs.append(_format_table(header, [format_result_row(result) for result in results]))
    misses = [
        f"`{result.benchmark.name}` ({result.size}, target {result.benchmark.target:g}×)"
        for result in results
        if result.speedup < result.benchmark.target
    ]
    paragraphs.append(f"**Rows below their target:** {', '.join(misses) or 'none'}.")
    return "\n\n".join(filter(None, paragraphs))


def format_geometric_mean(results: list[Result], size: str) -> str:
    """The mean speedup of the core algorithms, or "" unless all of them ran at this size."""
    speedups = {}
    for group in CORE_GROUPS:
        members = [
            result.speedup
            for result in results
            if result.size == size and result.benchmark.name.startswith(group)
        ]
        if not members:
            return ""
        speedups[group] = geometric_mean(members)
    mean = geometric_mean(speedups.values())
    is_met = mean >= MIN_MEAN_SPEEDUP and min(speedups.values()) >= MIN_GROUP_SPEEDUP
    terms = ", ".join(f"{group} {speedup:.2f}×" for group, speedup in speedups.items())
    return (
        f"**Geometric mean at the {size} size: {mean:.2f}×**, over {terms}. The target is "
        f"{MIN_MEAN_SPEEDUP}×, with none below {MIN_GROUP_SPEEDUP}×: {_format_status(is_met)}."
    )


def format_result_row(result: Result) -> list[str]:
    costs = result.library_cost, result.peer_cost
    return [
        *(result.benchmark.name, result.size, result.description, result.peer),
        *(f"{cost.seconds:.3g}" for cost in costs),
        f"{result.speedup:.2f}×",
        *(f"{cost.megabytes:,.0f}" for cost in costs),
    ]


def format_course(timings: list[LessonTiming]) -> str:
    return f"{_format_actions(timings)}\n\n{_format_lesson_totals(timings)}"


def _format_actions(timings: list[LessonTiming]) -> str:
    """The median and the worst lesson for each action, cold and warm."""
    rows = []
    for action, target in TARGET_SECONDS.items():
        measured = [timing for timing in timings if timing.action_seconds[action]]
        for index, state in enumerate(["cold", "warm"] if measured else []):
            seconds = {timing.number: timing.action_seconds[action][index] for timing in measured}
            worst = max(seconds, key=seconds.__getitem__)
            row = [f"{action}, {state}", f"{median(seconds.values()):.2f}"]
            row.append(f"{seconds[worst]:.2f} (lesson {worst})")
            met_count = sum(value < (target or 0) for value in seconds.values())
            rows.append([*row, f"{target:g} s: {met_count} of {len(seconds)}" if target else ""])
    return _format_table(["Action", "Median, s", "Worst, s", "Lessons under the target"], rows)


def _format_lesson_totals(timings: list[LessonTiming]) -> str:
    """Each lesson's time and memory with its limits, several lessons to a row."""
    entries = [
        [
            f"**{timing.number}**",
            f"{timing.seconds:.1f} / {timing.max_seconds}",
            f"{timing.megabytes:.0f} / {timing.max_megabytes}",
        ]
        for timing in timings
    ]
    rows = [list(chain(*batch)) for batch in batched(entries, LESSONS_PER_ROW, strict=False)]
    table = _format_table(["Lesson", "s / limit", "MB / limit"] * LESSONS_PER_ROW, rows)
    misses = [
        timing.number
        for timing in timings
        if timing.seconds > timing.max_seconds or timing.megabytes > timing.max_megabytes
    ]
    return f"{table}\n\n**Lessons over a limit:** {', '.join(misses) or 'none'}."


def replace_results(page: str, text: str, section: str = "results") -> str:
    """`page`, with `text` between the two markers of `section`."""
    start_marker, end_marker = f"<!-- {section} -->", f"<!-- /{section} -->"
    before, _, rest = page.partition(start_marker)
    _, found, after = rest.partition(end_marker)
    if not found:
        raise ValueError(f"{PAGE.name} lacks {start_marker} or {end_marker}. Restore the markers.")
    return f"{before}{start_marker}\n{text}\n{end_marker}{after}"


def write_section(section: str, text: str) -> None:
    PAGE.write_text(replace_results(PAGE.read_text(), text, section))


def _format_status(is_met: bool) -> str:
    return "met" if is_met else "**missed**"


def _format_table(header: list[str], rows: list[list[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in [header, ["---"] * len(header), *rows])
