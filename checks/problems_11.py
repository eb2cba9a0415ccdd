"""Problem generators for lesson 11: canopy clustering."""

import numpy as np

from mlcourse.problems import (
    Kind,
    Problem,
    create_choice_problem,
    create_number_problem,
    format_vector,
    redraw_unless,
    register_generator,
)

METRICS = {"Manhattan": 1, "Euclidean": 2}
# Keyed by whether the point joins the canopy, and whether it is a candidate after the round.
OUTCOME_OPTIONS = {
    (True, False): "It joins the canopy. After the round, it is not a candidate.",
    (True, True): "It joins the canopy. After the round, it is a candidate.",
    (False, True): "It does not join the canopy. After the round, it is a candidate.",
    (False, False): "It does not join the canopy. After the round, it is not a candidate.",
}
REMOVED_MESSAGE = "You let removed points join. Only candidates can join a canopy."


def build_canopies(distances: np.ndarray, t1: float, t2: float) -> list[np.ndarray]:
    """The member indices of each canopy. The first member of each is its seed."""
    is_candidate = np.ones(len(distances), dtype=bool)
    canopies = []
    for seed, row in enumerate(distances):
        if is_candidate[seed]:
            canopies.append(np.flatnonzero(is_candidate & (row < t1)))
            is_candidate &= row >= t2
    return canopies


@register_generator(Kind.BY_HAND, "The centre of a canopy")
def generate_canopy_centre(rng: np.random.Generator) -> Problem:
    points = rng.choice(30, size=9, replace=False)
    t2 = int(rng.integers(3, 6))
    t1 = t2 + int(rng.integers(3, 7))
    round_number = rng.integers(2, 4)
    distances = np.abs(points[:, None] - points)
    canopies = build_canopies(distances, t1, t2)[:round_number]
    redraw_unless(len(canopies) == round_number)
    members = canopies[-1]
    seed_distances = distances[members[0]]
    answer = points[members].mean()
    rounds = [
        f"In round {number}, the seed is {points[canopy[0]]} and the members are "
        f"{format_vector(points[canopy])}. The round removes "
        f"{format_vector(points[canopy][distances[canopy[0], canopy] < t2])}."
        for number, canopy in enumerate(canopies, start=1)
    ]
    return create_number_problem(
        "Nine points lie on a line. In the order of the candidate list, their positions are "
        f"{format_vector(points)}. Run canopy clustering with $T_1 = {t1}$ and $T_2 = {t2}$. Only "
        "candidates can join a canopy, and a point at exactly a threshold is not nearer than it. "
        f"What is the centre of the canopy of round {round_number}?",
        answer,
        decimals=2,
        mistakes=[
            (points[members[0]], "This is the seed. The centre is the mean of all the members."),
            (points[seed_distances < t1].mean(), REMOVED_MESSAGE),
            (
                points[members][seed_distances[members] < t2].mean(),
                "You use $T_2$ for joining. The candidates in the ring join too.",
            ),
        ],
        explanation=f"{' '.join(rounds)} The mean of the members of round {round_number} is "
        f"{answer:.2f}.",
    )


@register_generator(Kind.DATA, "The total size of the canopies")
def generate_membership_count(rng: np.random.Generator) -> Problem:
    X = rng.integers(0, 40, size=(40, 2))
    metric = str(rng.choice(list(METRICS)))
    t2 = rng.integers(6, 12) + 0.5  # no distance between integer points equals a threshold
    t1 = t2 + rng.integers(4, 12)
    distances = np.linalg.norm(X[:, None] - X, ord=METRICS[metric], axis=2)
    canopies = build_canopies(distances, t1, t2)
    sizes = [len(members) for members in canopies]
    seeds = [members[0] for members in canopies]
    return create_number_problem(
        "Each row of `X` is one generated point. Run canopy clustering on the rows in this "
        f"order, with the **{metric}** distance, $T_1 = {t1:g}$ and $T_2 = {t2:g}$. Only "
        "candidates can join a canopy. What is the sum of the sizes of all the canopies?",
        sum(sizes),
        decimals=0,
        mistakes=[
            (
                len(X),
                "This is the number of points. A point in the ring remains a candidate, so it can"
                " be in several canopies.",
            ),
            (np.sum(distances[seeds] < t1), REMOVED_MESSAGE),
            (len(canopies), "This is the number of canopies. Add their numbers of members."),
        ],
        explanation=f"The seeds have the row indices {format_vector(seeds)}. Their canopies have "
        f"the sizes {format_vector(sizes)}, which add up to {sum(sizes)}.",
        data={"X": X},
        solution_code="from course_lib.cluster import Canopy\n\n"
        f'model = Canopy(t1={t1:g}, t2={t2:g}, metric="{metric.lower()}").fit(X)\n'
        "answer = sum(len(members) for members in model.members_)",
    )


@register_generator(Kind.CONCEPT, "One point in the second round")
def generate_point_outcome(rng: np.random.Generator) -> Problem:
    t2 = rng.integers(4, 8)
    t1 = t2 + rng.integers(2, 5)
    first_seed = rng.integers(0, 10, size=2)
    second_seed = first_seed + rng.integers(t2 // 2 + 1, t2 + 1, size=2)  # survives round 1
    point = second_seed + rng.integers(-t2, t2 + 1, size=2)
    first_distance, second_distance = np.abs(point - [first_seed, second_seed]).sum(axis=1)
    redraw_unless(first_distance and second_distance)
    if first_distance < t2:
        outcome = (False, False)
        reason = (
            f"Its distance to the first seed is {first_distance}, which is below $T_2$. So round "
            "1 removed it, and it cannot join a later canopy."
        )
    else:
        outcome = (second_distance < t1, second_distance >= t2)
        reason = (
            f"Its distance to the first seed is {first_distance}, which is not below $T_2$. So it "
            f"is a candidate in round 2. Its distance to the second seed is {second_distance}. "
            f"This is {'below' if outcome[0] else 'not below'} $T_1$, the threshold for joining. "
            f"It is {'not below' if outcome[1] else 'below'} $T_2$, the threshold for removal."
        )
    return create_choice_problem(
        rng,
        f"Canopy clustering uses the Manhattan distance, with $T_1 = {t1}$ and $T_2 = {t2}$. The "
        f"seed of round 1 is {format_vector(first_seed)}, and the seed of round 2 is "
        f"{format_vector(second_seed)}. A point at exactly a threshold is not nearer than it. The "
        f"data also contains the point {format_vector(point)}. What is true of this point in "
        "**round 2**?",
        OUTCOME_OPTIONS[outcome],
        wrong=[(option, reason) for other, option in OUTCOME_OPTIONS.items() if other != outcome],
        explanation=reason,
    )
