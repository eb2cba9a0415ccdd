"""Problem generators for lesson 28: influence in a mail graph."""

import numpy as np

from mlcourse.problems import (
    Kind,
    Problem,
    create_choice_problem,
    create_number_problem,
    find_clear_minimum,
    format_table,
    format_vector,
    redraw_unless,
    register_generator,
)

NAMES = ["Ada", "Ben", "Cleo", "Dev", "Eli"]


def draw_counts(rng: np.random.Generator, node_count: int) -> np.ndarray:
    """An adjacency matrix with a zero diagonal."""
    shape = node_count, node_count
    counts = rng.integers(1, 10, size=shape) * (rng.random(shape) < 0.6)
    np.fill_diagonal(counts, 0)
    return counts


def format_counts(counts: np.ndarray) -> str:
    header = ["", *(f"to {name}" for name in NAMES)]
    rows = [[f"from {name}", *row] for name, row in zip(NAMES, counts)]
    return "The table counts the deliveries between five people." + format_table(header, rows)


def compute_pagerank(counts: np.ndarray, damping: float) -> np.ndarray:
    """Solves the stationary equations directly, without power iteration."""
    node_count = len(counts)
    weights = np.where(counts.any(axis=1, keepdims=True), counts, 1)
    steps = weights / weights.sum(axis=1, keepdims=True)
    jumps = np.full(node_count, (1 - damping) / node_count)
    return np.linalg.solve(np.eye(node_count) - damping * steps.T, jumps)


@register_generator(Kind.BY_HAND, "One step of the random walk")
def generate_transition_probability(rng: np.random.Generator) -> Problem:
    counts, damping = draw_counts(rng, 5), rng.choice([0.5, 0.6, 0.7, 0.8, 0.85, 0.9])
    sender, recipient = rng.choice(5, size=2, replace=False)
    count, row = counts[sender, recipient], counts[sender]
    redraw_unless(count > 0)
    edge, jump = damping * count / row.sum(), (1 - damping) / 5
    return create_number_problem(
        format_counts(counts)
        + f"The random walk of PageRank has the damping factor {damping}, and uses the counts as "
        f"weights. A jump can go to any of the five nodes. The walk is at {NAMES[sender]}. What "
        f"is the probability that it is at {NAMES[recipient]} after one step?",
        edge + jump,
        decimals=3,
        mistakes=[
            (count / row.sum(), "This ignores the damping factor. The walk can also jump."),
            (edge, "This is only the probability of following the edge. Add that of a jump."),
            (
                damping * count / counts[:, recipient].sum() + jump,
                "You divide by the sum of the recipient's column. Use the sender's row.",
            ),
            (
                damping / np.count_nonzero(row) + jump,
                "You give each edge the same probability. Use the weights.",
            ),
        ],
        explanation=f"Following the edge has the probability {damping} × {count} / {row.sum()} = "
        f"{edge:.4f}. A jump to {NAMES[recipient]} has the probability {1 - damping:.2f} / 5 = "
        f"{jump:.2f}. The sum is {edge + jump:.3f}.",
    )


@register_generator(Kind.DATA, "The PageRank of a node")
def generate_pagerank(rng: np.random.Generator) -> Problem:
    counts, damping = draw_counts(rng, 7), rng.choice([0.6, 0.7, 0.85, 0.9])
    counts[rng.integers(7)] = 0
    node = rng.integers(7)
    ranks = compute_pagerank(counts, damping)
    return create_number_problem(
        f"`counts[i, j]` is the generated number of deliveries from node `i` to node `j`. Compute "
        f"PageRank with these weights and the damping factor {damping}. From a dangling node, the "
        f"walk goes to each of the 7 nodes with equal probability. The PageRanks add up to 1. "
        f"What is the PageRank of node **{node}**? The first node is node 0.",
        ranks[node],
        decimals=4,
        mistakes=[
            (
                compute_pagerank(counts.T, damping)[node],
                "Your edges are reversed. A row holds the deliveries that a node sends.",
            ),
            (
                compute_pagerank(counts > 0, damping)[node],
                "You give each edge the same probability. Use the weights.",
            ),
            (
                compute_pagerank(counts, 1 - damping)[node],
                "The damping factor is the probability of following an edge, and not of a jump.",
            ),
        ],
        explanation=f"Replace each row of zeros with ones, and divide each row by its sum. "
        f"Multiply by {damping}, and add {1 - damping:.2f} / 7 to every entry. Power iteration "
        f"with this matrix converges to {format_vector(ranks)}. Node {node} has {ranks[node]:.4f}.",
        data={"counts": counts},
        solution_code="weights = np.where(counts.sum(axis=1, keepdims=True) == 0, 1, counts)\n"
        f"P = {damping} * weights / weights.sum(axis=1, keepdims=True) + (1 - {damping}) / 7\n"
        "distribution = np.full(7, 1 / 7)\n"
        "for _ in range(200):\n"
        "    distribution = distribution @ P\n"
        f"answer = distribution[{node}]",
    )


@register_generator(Kind.CONCEPT, "Who is first in the ranking?")
def generate_first_person(rng: np.random.Generator) -> Problem:
    counts = draw_counts(rng, 5)
    # The axis of the sum, and what it counts.
    measures = {
        "in-degree": (0, "different senders"),
        "out-degree": (1, "different recipients"),
        "influence": (0, "different senders"),
    }
    measure = rng.choice(list(measures))
    axis, meaning = measures[measure]
    degrees, totals = np.count_nonzero(counts, axis=axis), counts.sum(axis=axis)
    first = find_clear_minimum(-degrees)
    redraw_unless(totals[first] < totals.max())
    rule = f"The ranking by {measure} depends on the number of {meaning}, and not of deliveries."
    return create_choice_problem(
        rng,
        format_counts(counts) + f"Who has the highest **{measure}**, as the lesson defines it?",
        NAMES[first],
        wrong=[
            (name, f"{rule} For {name}, that number is only {degrees[index]}.")
            for index, name in enumerate(NAMES)
            if index != first
        ],
        explanation=f"{rule} Count the entries above 0 in each {'row' if axis else 'column'}: "
        f"{format_vector(degrees)}. {NAMES[first]} has the most.",
    )
