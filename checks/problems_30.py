"""Problem generators for lesson 30: scaling out."""

import numpy as np

from mlcourse.problems import (
    Kind,
    Problem,
    create_choice_problem,
    create_number_problem,
    find_clear_minimum,
    format_vector,
    redraw_unless,
    register_generator,
)


@register_generator(Kind.BY_HAND, "The speed-up from workers")
def generate_speed_up(rng: np.random.Generator) -> Problem:
    serial_time, worker_count = 20 * rng.integers(2, 40), rng.choice([2, 4, 5, 10, 20])
    latency, scheduling_time = rng.integers(5, 41), rng.integers(1, 6)
    work_time = serial_time / worker_count
    parallel_time = work_time + latency + worker_count * scheduling_time
    speed_up = serial_time / parallel_time
    return create_number_problem(
        f"One iteration takes {serial_time} ms with no workers. You divide it equally among "
        f"{worker_count} workers, with one task for each. The latency is {latency} ms for each "
        f"iteration. The scheduler needs {scheduling_time} ms for each task. What is the speed-up "
        f"in the lesson's model?",
        speed_up,
        decimals=2,
        mistakes=[
            (worker_count, "This ignores the overhead. Add the latency and the scheduling time."),
            (1 / speed_up, "The ratio is reversed. Divide the serial time by the parallel time."),
            (
                serial_time / (work_time + latency + scheduling_time),
                "You count the scheduling time once. Each worker's task needs it.",
            ),
            (parallel_time, "This is the parallel time. Divide the serial time by it."),
        ],
        explanation=f"The parallel time is {serial_time} / {worker_count} + {latency} + "
        f"{worker_count} × {scheduling_time} = {parallel_time:g} ms. The speed-up is "
        f"{serial_time} / {parallel_time:g} = {speed_up:.2f}.",
    )


@register_generator(Kind.DATA, "A centre from partial results")
def generate_merged_centre(rng: np.random.Generator) -> Problem:
    chunks = [rng.uniform(0, 30, size=(size, 2)).round(1) for size in rng.permutation([6, 11, 19])]
    centres = rng.integers(3, 28, size=(3, 2))
    cluster, feature = rng.integers(3), rng.integers(2)
    members = []
    for chunk in chunks:
        labels = find_clear_minimum(np.linalg.norm(chunk[:, None] - centres, axis=2))
        members.append(chunk[labels == cluster, feature])
    sums, counts = np.array([part.sum() for part in members]), np.array(list(map(len, members)))
    redraw_unless(counts.all())
    coordinate = sums.sum() / counts.sum()
    return create_number_problem(
        f"Three machines hold the generated points in `chunk_0`, `chunk_1` and `chunk_2`. Do one "
        f"iteration of k-means from `centres`, with a map step for each chunk and then a reduce "
        f"step. What is the new value of `centres[{cluster}, {feature}]`?",
        coordinate,
        decimals=2,
        mistakes=[
            (
                np.mean(sums / counts),
                "This is the mean of the chunks' means. Add the sums, add the counts, and divide "
                "last.",
            ),
            (
                sums.sum() / sum(map(len, chunks)),
                "You divide by the number of all points. Count only the points of this cluster.",
            ),
            (sums.sum(), "This is the total of the sums. Divide it by the total of the counts."),
        ],
        explanation=f"For cluster {cluster} and feature {feature}, the chunks return the sums "
        f"{format_vector(sums)} and the counts {format_vector(counts)}. The new value is "
        f"{sums.sum():.1f} / {counts.sum()} = {coordinate:.2f}.",
        data={f"chunk_{index}": chunk for index, chunk in enumerate(chunks)} | {"centres": centres},
        solution_code="from course_lib.distance import pairwise\n\n"
        "# The reduce step must give the result of one machine that has all the points.\n"
        "X = np.vstack([chunk_0, chunk_1, chunk_2])\n"
        "labels = pairwise(X, centres).argmin(axis=1)\n"
        f"answer = X[labels == {cluster}, {feature}].mean()",
    )


@register_generator(Kind.CONCEPT, "The size of the messages")
def generate_message_size(rng: np.random.Generator) -> Problem:
    k, d, chunk_count = rng.integers(3, 10), rng.integers(2, 9), rng.integers(2, 9)
    point_count = 1000 * rng.integers(2, 10)
    directions = {
        "to the workers": (k * d, f"Each chunk receives the centres: {k} × {d} numbers."),
        "back from the workers": (k * d + k, f"Each chunk returns {k} × {d} sums and {k} counts."),
        "in both directions together": (
            2 * k * d + k,
            f"Each chunk receives {k} × {d} numbers, and returns {k} × {d} sums and {k} counts.",
        ),
    }
    direction = rng.choice(list(directions))
    size, rule = directions.pop(direction)
    wrong = [
        (other_size * chunk_count, f"This is the number that is sent {other}.")
        for other, (other_size, _) in directions.items()
    ]
    wrong += [
        (size, f"This is the number for one chunk. There are {chunk_count} chunks."),
        (
            point_count * d * chunk_count,
            "This is the size of the points. They stay on the workers.",
        ),
    ]
    return create_choice_problem(
        rng,
        f"k-means with {k} centres runs on {chunk_count} chunks. Each chunk has {point_count:,} "
        f"points with {d} features, and is already stored on its own worker. In one iteration, "
        f"how many numbers are sent **{direction}**, for all the chunks? Do not count Dask's "
        f"instructions.",
        f"{size * chunk_count:,}",
        wrong=[(f"{value:,}", message) for value, message in wrong],
        explanation=f"{rule} For {chunk_count} chunks, that is {chunk_count} × {size} = "
        f"{size * chunk_count:,}. The number of points does not matter.",
    )
