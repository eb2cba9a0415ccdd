"""Checks for lesson 28: degrees and PageRank."""

from collections.abc import Collection

import numpy as np

from course_lib.graph import pagerank
from course_lib.practice.exercises import (
    ChoiceExercise,
    Exercise,
    FunctionExercise,
    MethodExercise,
    Mistake,
    OpenExercise,
    Stage,
    ValueExercise,
)

type Edges = Collection[tuple[int, int]]

LIBRARY_RANKINGS = ["pagerank", "influence"]
NOT_COUNTS = "A count cannot be negative, and the diagonal must hold only zeros."
NOT_ONE_SENDER = "Exactly one person must write to person 0. Column 0 holds that mail."
NO_POPULAR_NODE = "Another person must receive mail from at least four different people."
NOT_FIRST = "The edges follow the rules, but the PageRank of person 0 is not above all the others."
NO_KEEPDIMS = "Each column is divided by the sum of a row. Add `keepdims=True` to the sum."
REVERSED_EDGES = "The walk goes from recipient to sender. A row must hold what one node sent."
FIXED_DAMPING = "You always use a damping factor of 0.85. Use the parameter `damping`."
SWAPPED_DAMPING = "`damping` is the probability of following an edge. A jump has `1 - damping`."
NO_JUMPS = "The jumps are missing. Add `(1 - damping) / n` for every node."
TRIANGLE = np.array([[0, 3, 1], [0, 0, 5], [2, 0, 0]])
FOUR_NODES = np.array([[0, 1, 1, 6], [2, 0, 0, 1], [1, 4, 0, 0], [0, 0, 3, 0]])
WITH_DANGLING_NODE = np.array([[0, 2, 1], [4, 0, 0], [0, 0, 0]])
EDGES_TO_NODE_1 = [(2, 1), (3, 1), (4, 1), (5, 1)]
UNWEIGHTED_EDGES = [(0, 1), (0, 2), (1, 2), (2, 3), (3, 0), (3, 2)]


def validate_manipulation(counts: np.ndarray) -> str | None:
    if counts.min() < 0 or counts.diagonal().any():
        return NOT_COUNTS
    senders = (counts > 0).sum(axis=0)
    if senders[0] != 1:
        return NOT_ONE_SENDER
    if senders.max() < 4:
        return NO_POPULAR_NODE
    ranks = pagerank(counts)
    if ranks[0] > ranks[1:].max() + 1e-8:
        return None
    return f"{NOT_FIRST} The PageRanks are {ranks.round(3).tolist()}."


def build_adjacency(edges: Edges, node_count: int = 6) -> np.ndarray:
    counts = np.zeros((node_count, node_count))
    for edge in edges:
        counts[edge] += 1
    return counts


def remove_self_loops(counts: np.ndarray) -> np.ndarray:
    return counts - np.diag(counts.diagonal())


def keep_mutual_edges(counts: np.ndarray) -> np.ndarray:
    return remove_self_loops(np.minimum(counts, counts.T))


def fill_dangling_rows(counts: np.ndarray) -> np.ndarray:
    return np.where(counts.any(axis=1, keepdims=True), counts, 1)


def normalize_rows(counts: np.ndarray) -> np.ndarray:
    weights = fill_dangling_rows(counts)
    return weights / weights.sum(axis=1, keepdims=True)


def add_jumps(probabilities: np.ndarray, damping: float) -> np.ndarray:
    return damping * probabilities + (1 - damping) / len(probabilities)


def divide_by_flat_sums(counts: np.ndarray, axis: int) -> np.ndarray:
    weights = fill_dangling_rows(counts)
    return weights / weights.sum(axis=axis)


def run_power_iteration(P: np.ndarray, step_count: int) -> np.ndarray:
    return np.linalg.matrix_power(P, step_count).mean(axis=0)


def solve_walk(probabilities: np.ndarray, damping: float, jumps: np.ndarray) -> np.ndarray:
    return np.linalg.solve(np.eye(len(jumps)) - damping * probabilities.T, (1 - damping) * jumps)


def run_walk(probabilities: np.ndarray, damping: float, step_count: int = 200) -> np.ndarray:
    """Iterate as exercise 28.4 does. The rows of `probabilities` may not sum to 1."""
    distribution = np.full(len(probabilities), 1 / len(probabilities))
    for _ in range(step_count):
        distribution = damping * distribution @ probabilities + (1 - damping) / len(probabilities)
    return distribution


def run_rescaled_walk(counts: np.ndarray, damping: float) -> np.ndarray:
    distribution = run_walk(divide_by_flat_sums(counts, 1), damping)
    return distribution / distribution.sum()


def compute_personalized(counts: np.ndarray, damping: float, home: int) -> np.ndarray:
    return solve_walk(normalize_rows(counts), damping, np.eye(len(counts))[home])


def compute_without_last_jump(counts: np.ndarray, damping: float, home: int) -> np.ndarray:
    return compute_personalized(counts, damping, home) - (1 - damping) * np.eye(len(counts))[home]


def count_deliveries(deliveries: Edges, node_count: int) -> np.ndarray:
    return remove_self_loops(build_adjacency(deliveries, node_count))


def solve_pagerank(counts: np.ndarray, damping: float) -> np.ndarray:
    return solve_walk(normalize_rows(counts), damping, np.full(len(counts), 1 / len(counts)))


def compute_pagerank(deliveries: Edges, node_count: int, damping: float) -> np.ndarray:
    return solve_pagerank(count_deliveries(deliveries, node_count), damping)


TURNS: dict[str, Exercise] = {
    "28.T1": FunctionExercise(
        reference=lambda counts: np.count_nonzero(counts, axis=0),
        cases=[(WITH_DANGLING_NODE,), (FOUR_NODES,)],
        forbidden=[*LIBRARY_RANKINGS, "count_senders"],
        allow_loops=False,
        mistakes=[
            Mistake(
                lambda counts: (counts > 0).sum(axis=1),
                "This is the out-degree: one sum for each row. Incoming edges are in the columns.",
            ),
            Mistake(
                lambda counts: counts.sum(axis=0),
                "This counts deliveries. To count each sender once, sum the mask `counts > 0`.",
            ),
            Mistake(
                lambda counts: counts.sum(axis=1),
                "This counts the deliveries sent. Sum each column of the mask `counts > 0`.",
            ),
            Mistake(
                lambda counts: (counts > 0).sum(),
                "This counts all the edges of the graph. Use `axis` to get one sum for each node.",
            ),
            Mistake(
                lambda counts: counts.sum(axis=0) > 0,
                "You sum first and compare afterwards. Make the mask first: `(counts > 0)`.",
            ),
        ],
        hints=[
            "Is the mail that one person receives in a row or in a column?",
            "`.sum(axis=0)` gives one sum for each column. Apply it to the mask.",
        ],
        success_message="The in-degree counts each sender once.",
    ),
    "28.T2": FunctionExercise(
        reference=lambda counts, damping: add_jumps(normalize_rows(counts), damping),
        cases=[(TRIANGLE, 0.7), (FOUR_NODES, 0.85), (WITH_DANGLING_NODE, 0.4)],
        forbidden=["compute_transitions"],
        allow_loops=False,
        mistakes=[
            Mistake(
                lambda counts, damping: add_jumps(divide_by_flat_sums(counts, 1), damping),
                NO_KEEPDIMS,
            ),
            Mistake(
                lambda counts, damping: add_jumps(divide_by_flat_sums(counts, 0), damping),
                "You divide by the sums of the columns. Use `axis=1` for the sums of the rows.",
            ),
            Mistake(
                lambda counts, damping: add_jumps(
                    counts / counts.sum(axis=1, keepdims=True), damping
                ),
                "The row of a dangling node has the sum 0. Use `weights`, not `counts`.",
            ),
            Mistake(
                lambda counts, damping: add_jumps(
                    fill_dangling_rows(counts) / fill_dangling_rows(counts).sum(), damping
                ),
                "You divide by the sum of the whole matrix. Divide each row by its own sum.",
            ),
            Mistake(
                lambda counts, damping: normalize_rows(counts),
                "These are the probabilities of the edges. Now apply the formula with `damping`.",
            ),
            Mistake(lambda counts, damping: damping * normalize_rows(counts), NO_JUMPS),
            Mistake(
                lambda counts, damping: damping * normalize_rows(counts) + 1 - damping,
                "The probability of a jump is divided among all nodes. Divide it by `len(counts)`.",
            ),
            Mistake(
                lambda counts, damping: normalize_rows(counts) + (1 - damping) / len(counts),
                "The rows sum to more than 1. Multiply `edge_probabilities` by `damping`.",
            ),
            Mistake(
                lambda counts, damping: add_jumps(normalize_rows(counts), 1 - damping),
                SWAPPED_DAMPING,
            ),
            Mistake(lambda counts, damping: add_jumps(normalize_rows(counts), 0.85), FIXED_DAMPING),
        ],
        hints=[
            "The sums of the rows are `weights.sum(axis=1, keepdims=True)`.",
            "Multiply `edge_probabilities` by `damping`. Then add `(1 - damping) / len(counts)`.",
        ],
        success_message="Each row now holds the probabilities of one step, and has the sum 1.",
    ),
    "28.T3": FunctionExercise(
        reference=run_power_iteration,
        cases=[
            (np.array([[0.5, 0.5], [0.1, 0.9]]), 1),
            (normalize_rows(TRIANGLE), 2),
            (normalize_rows(FOUR_NODES), 5),
        ],
        forbidden=[*LIBRARY_RANKINGS, "run_power_iteration"],
        mistakes=[
            Mistake(
                lambda P, step_count: run_power_iteration(P.T, step_count),
                "You compute `P @ distribution`. The distribution must be on the left of `@`.",
            ),
            Mistake(
                lambda P, step_count: len(P) * run_power_iteration(P, step_count),
                "You start with 1 at each node. The start must have the sum 1: use `1 / len(P)`.",
            ),
            Mistake(
                lambda P, step_count: P**step_count / len(P),
                "`*` multiplies entry by entry. Use the matrix product, `@`.",
            ),
            Mistake(
                lambda P, step_count: run_power_iteration(P, 1),
                "Every step starts from the first distribution. Use the previous step's result.",
            ),
            Mistake(
                lambda P, step_count: np.linalg.matrix_power(P, step_count)[0],
                "Your walk starts at node 0. Start with `1 / len(P)` at every node.",
            ),
        ],
        hints=[
            "The number of nodes is `len(P)`.",
            "Start with `np.full(len(P), 1 / len(P))`. One step is `distribution @ P`.",
        ],
        success_message="Each multiplication by `P` is one step of the walk.",
    ),
}

EXERCISES: dict[str, Exercise] = {
    "28.1": ValueExercise(
        expected=[2, 4, 2, 1],
        item_names=["`sent`", "`received`", "`senders`", "`recipients`"],
        mistakes=[
            Mistake([3, 5, 3, 2], "You count Nia's delivery to herself. Exclude it."),
            Mistake(
                [2, 4, 1, 2], "Nia's senders are the people who write to her. Swap the last two."
            ),
            Mistake([2, 4, 4, 2], "`senders` and `recipients` count each person only once."),
            Mistake(
                [4, 2, 1, 2], "The directions are swapped. Nia sent the rows with her under From."
            ),
            Mistake([2, 3, 2, 1], "Two identical rows are two messages. Count both deliveries."),
        ],
        hints=[
            "Write one line for each delivery. Remove any line from a person to the same person.",
            "Count the lines from Nia, and the lines to her. Then count the different names in "
            "each group.",
        ],
        success_message="`sent` and `received` count deliveries. The two degrees count people.",
    ),
    "28.2": ValueExercise(
        expected=[0.24, 0.31, 0.45],
        decimals=2,
        item_names=["the probability of U", "the probability of V", "the probability of W"],
        mistakes=[
            Mistake([0.2, 0.3, 0.5], "Your walk always follows an edge. It must sometimes jump."),
            Mistake([0.14, 0.21, 0.35], NO_JUMPS),
            Mistake([0.24, 0.24, 0.52], "U's two edges are not equally probable. Use the weights."),
            Mistake([0.44, 0.51, 0.65], "Divide the probability of a jump among all three nodes."),
            Mistake([0.3, 0.4, 0.6], "Multiply by the damping factor before you add the jumps."),
            Mistake([24, 31, 45], "These are percentages. Give probabilities, with the sum 1."),
            Mistake([0.22, 0.305, 0.475], "You use a damping factor of 0.85. Here it is 0.7."),
            Mistake([0.2933, 0.3233, 0.3833], SWAPPED_DAMPING),
        ],
        hints=[
            "First suppose that the walk never jumps. How much probability arrives at each node?",
            "Multiply those values by the damping factor. Then add one third of the rest to each.",
        ],
        success_message="Follow the edges, multiply by the damping factor, and add the jumps.",
    ),
    "28.3": FunctionExercise(
        reference=lambda counts: np.count_nonzero(keep_mutual_edges(counts), axis=1),
        cases=[
            (WITH_DANGLING_NODE,),
            (np.array([[5, 1, 0], [2, 0, 3], [1, 6, 1]]),),
            (np.array([[0, 1, 1, 1], [0, 0, 0, 0], [2, 0, 0, 7], [4, 1, 2, 0]]),),
            (np.array([[0, 1, 0], [0, 0, 1], [1, 0, 0]]),),  # a cycle, with no mutual edge
        ],
        mistakes=[
            Mistake(
                lambda counts: (counts * counts.T > 0).sum(axis=1),
                "You count mail from a person to the same person. Exclude the diagonal.",
            ),
            Mistake(
                lambda counts: (remove_self_loops(counts + counts.T) > 0).sum(axis=1),
                "You count mail in either direction. A correspondent needs both directions.",
            ),
            Mistake(
                lambda counts: (remove_self_loops(counts & counts.T) > 0).sum(axis=1),
                "On integers, `&` compares binary digits. Convert the counts to masks first.",
            ),
            Mistake(
                lambda counts: (counts * counts.T > 0).sum(axis=1) - 1,
                "Subtracting 1 is right only for people who write to themselves. Set the diagonal"
                " to `False`.",
            ),
            Mistake(
                lambda counts: keep_mutual_edges(counts).sum(axis=1),
                "You count deliveries. Count each person once.",
            ),
            Mistake(
                lambda counts: (counts * counts.T > 0).sum(axis=1) - np.diag(counts),
                "You subtract every delivery on the diagonal, but the mask counted that entry "
                "only once.",
            ),
            Mistake(
                lambda counts: (remove_self_loops(counts) > 0).sum(axis=1),
                "This is the out-degree. Also test the other direction, with `counts.T`.",
            ),
        ],
        hints=[
            "What does row i, column j of `counts.T` tell you?",
            "Combine two masks with `&`. Set the diagonal to `False`, and sum each row.",
        ],
        success_message="The transpose is the same graph with every edge reversed.",
    ),
    "28.4": FunctionExercise(
        reference=lambda counts, damping: pagerank(counts, damping),
        cases=[(TRIANGLE, 0.85), (FOUR_NODES, 0.5)],
        tolerance=1e-4,
        forbidden=LIBRARY_RANKINGS,
        mistakes=[
            Mistake(
                lambda counts, damping: run_walk(divide_by_flat_sums(counts, 1), damping),
                "The bug is still there. Print `transitions`, and the sum of each of its rows.",
            ),
            Mistake(
                run_rescaled_walk,
                "The sum is now 1, but the probabilities of the edges are still wrong. Check "
                "`transitions`.",
            ),
            Mistake(
                lambda counts, damping: run_walk(divide_by_flat_sums(counts, 0), damping),
                "Now each column of `transitions` has the sum 1. Each row must have the sum 1.",
            ),
            Mistake(lambda counts, damping: pagerank(counts, 0.85), FIXED_DAMPING),
            Mistake(
                lambda counts, damping: pagerank(np.sign(counts), damping),
                "You treat all edges equally. An edge with a larger weight must be more probable.",
            ),
            Mistake(lambda counts, damping: pagerank(counts.T, damping), REVERSED_EDGES),
        ],
        hints=[
            "What must the sum of each row of a transition matrix be? Is that true of "
            "`transitions`?",
            "`counts.sum(axis=1)` has one dimension, so broadcasting treats it as a row. Make it "
            "a column.",
        ],
        success_message="On a square matrix, dividing along the wrong axis raises no error.",
    ),
    "28.5": ValueExercise(
        expected=20,
        mistakes=[
            Mistake(
                27, "You include ties. The manager must receive more than every other address."
            ),
            Mistake(20 / 55, "This is a fraction. Give the number of people."),
            Mistake(23, "In a tie, `idxmax` takes the first address. Here a tie must not count."),
            Mistake(35, "This is the number of people for whom the rule fails. Count the others."),
            Mistake(
                0,
                "Use the person's row, not their column. Remove the manager from that row "
                "before you take its maximum.",
            ),
        ],
        hints=[
            "Loop over `bosses.items()`, and take each person's row of `pairs`.",
            "Compare `row[boss]` with the largest value of `row.drop(boss)`.",
        ],
        success_message="It is easier to find who is senior than to find who manages whom.",
    ),
    "28.6": OpenExercise(
        example=build_adjacency([*EDGES_TO_NODE_1, (1, 0)]),
        validator=validate_manipulation,
        mistakes=[
            Mistake(build_adjacency([*EDGES_TO_NODE_1, (1, 0), (0, 0)]), NOT_COUNTS),
            Mistake(build_adjacency([*EDGES_TO_NODE_1, (1, 0)]).T, NOT_ONE_SENDER),
            Mistake(build_adjacency([(2, 1), (1, 0)]), NO_POPULAR_NODE),
            Mistake(build_adjacency([*EDGES_TO_NODE_1, (1, 0), (0, 1)]), NOT_FIRST),
        ],
        hints=[
            "Person 0 can have only one sender. Which sender would give the most probability?",
            "Let the person with four senders write only to person 0. Person 0 must not send "
            "everything back.",
        ],
        success_message="In PageRank, one edge from an important node can count more than many "
        "others.",
    ),
    "28.7": ChoiceExercise(
        correct="d",
        wrong={
            "a": "The walk reaches Sam along the incoming edges. Have those changed?",
            "b": "The weights are larger. But what is each row divided by, before the walk starts?",
            "c": "The walk moves once in every step. The number of messages does not change that.",
        },
        hints=[
            "PageRank depends on the counts only through the transition matrix.",
            "Convert the rows (0, 2, 8) and (0, 20, 80) to probabilities.",
        ],
        success_message="PageRank depends on the proportions within a row, and not on the row's "
        "sum.",
    ),
    "28.8": ChoiceExercise(
        correct="b",
        wrong={
            "a": "In the lesson we had all the mail. Who had the second and third highest "
            "influence?",
            "c": "How much of the other employees' incoming mail does this archive hold?",
            "d": "The score uses no word of any message. Can it show what a person knew?",
        },
        hints=[
            "Say exactly what the score counts, and in which messages.",
            "For each option, try to imagine a company in which it is false.",
        ],
        success_message="A ranking describes the archive, and not the whole company.",
    ),
    "28.9": FunctionExercise(
        reference=compute_personalized,
        cases=[(TRIANGLE, 0.5, 0), (FOUR_NODES, 0.8, 2)],
        tolerance=1e-4,
        mistakes=[
            Mistake(
                compute_without_last_jump,
                "The bug is still there. The probability of a jump in the last step is missing.",
            ),
            Mistake(
                lambda counts, damping, home: (
                    compute_without_last_jump(counts, damping, home) / damping
                ),
                "The sum is now 1, but the probability of a jump in the last step is still "
                "missing.",
            ),
            Mistake(
                lambda counts, damping, home: pagerank(counts, damping),
                "This is ordinary PageRank. Here every jump goes to `home`.",
            ),
            Mistake(
                lambda counts, damping, home: compute_personalized(counts, damping, 0),
                "Your jumps always go to node 0. Use the parameter `home`.",
            ),
        ],
        hints=[
            "Start at `home`, and calculate one step by hand. What should the distribution be?",
            "In one step, the walk either follows an edge or jumps. Follow the edges first.",
        ],
        success_message="With jumps to one node, PageRank measures importance for that node.",
    ),
    "28.10": MethodExercise(
        reference=compute_pagerank,
        stages=[
            Stage(
                "edges of weight 1",
                [([(0, 1), (0, 2), (1, 2), (2, 0)], 3, 0.85), (UNWEIGHTED_EDGES, 4, 0.6)],
                "Each row of the transition matrix must have the sum 1, including the jumps. "
                "Repeat `distribution @ P` until the result stops changing.",
            ),
            Stage(
                "repeated pairs",
                [([*UNWEIGHTED_EDGES, (0, 1), (0, 1), (3, 2)], 4, 0.85)],
                "Add 1 to the weight of an edge for each of its deliveries.",
            ),
            Stage(
                "dangling nodes",
                [([(0, 1), (0, 2), (1, 2)], 3, 0.85), (UNWEIGHTED_EDGES, 5, 0.7)],
                "Make the matrix from `node_count`. Replace each row of zeros with a row of ones, "
                "before you divide by the sums.",
            ),
            Stage(
                "mail to the same person",
                [([*UNWEIGHTED_EDGES, (1, 1)], 4, 0.85), ([(0, 1), (1, 2), (2, 2)], 3, 0.85)],
                "Exclude the diagonal first. Look for dangling nodes afterwards.",
            ),
            Stage(
                "slow convergence",
                [([(0, 1), (1, 0), (2, 0)], 3, 0.99)],
                "This graph needs about 2,000 steps. Stop only when the change is at most `1e-10`.",
            ),
        ],
        tolerance=1e-5,
        forbidden=LIBRARY_RANKINGS,
        mistakes=[
            Mistake(
                lambda edges, n, damping: solve_pagerank(count_deliveries(edges, n).T, damping),
                REVERSED_EDGES,
            ),
            Mistake(
                lambda edges, n, damping: np.full(n, 1 / n),
                "The distribution never changes. A step is `distribution @ P`, in that order.",
            ),
            Mistake(
                lambda edges, n, damping: n * compute_pagerank(edges, n, damping),
                "The PageRanks must have the sum 1. Start with `1 / node_count` at each node.",
            ),
            Mistake(lambda edges, n, damping: compute_pagerank(edges, n, 0.85), FIXED_DAMPING),
            Mistake(
                lambda edges, n, damping: compute_pagerank(edges, n, 1 - damping), SWAPPED_DAMPING
            ),
            Mistake(
                lambda edges, n, damping: compute_pagerank(set(edges), n, damping),
                "You count a repeated pair only once. Use `+= 1`, for one delivery at a time.",
            ),
            Mistake(
                lambda edges, n, damping: solve_pagerank(build_adjacency(edges, n), damping),
                "You keep the deliveries whose sender is also the recipient. Exclude them.",
            ),
            Mistake(
                lambda edges, n, damping: run_walk(
                    normalize_rows(count_deliveries(edges, n)), damping
                ),
                "You always take 200 steps. Continue until the distribution stops changing.",
            ),
            Mistake(
                lambda edges, n, damping: run_walk(
                    normalize_rows(count_deliveries(edges, n)), damping, 1
                ),
                "You stop after one step. Is your `return` inside the loop? The stopping test "
                "needs the largest absolute change.",
            ),
        ],
        hints=[
            "Write three parts: the adjacency matrix, the transition matrix, and the loop. Print "
            "each matrix for a graph of three nodes.",
            "Start from `np.zeros((node_count, node_count))`. In the loop, keep the previous "
            "distribution, and test `np.abs(distribution - previous).max()`.",
        ],
        success_message="You have written all of PageRank.",
    ),
}
