"""Problem generators for lesson 38: a prediction project."""

import numpy as np

from mlcourse.problems import (
    Kind,
    Problem,
    create_choice_problem,
    create_number_problem,
    format_table,
    format_vector,
    register_generator,
)

# For each part of a project: correct descriptions, and (faulty description, reason) pairs.
PROJECT_PARTS = {
    "Features": (
        [
            "We use the scheduled hour, the airline and the distance.",
            "We use the scheduled hour, the airport and the weather forecast.",
        ],
        [
            (
                "We use the scheduled hour, the airline and the time in the air.",
                "The time in the air is not known before departure.",
            ),
            (
                "We use the scheduled hour, the airport and the departure delay.",
                "The departure delay is not known before departure.",
            ),
        ],
    ),
    "Splits": (
        [
            "Each split validates on two months, and trains on all the earlier months.",
            "Each split validates on one month, and trains on the three months before it.",
        ],
        [
            (
                "Each split validates on a random fifth of the development set, and trains on the"
                " rest.",
                "Shuffling puts flights from the same day into both sets. Split by time.",
            ),
            (
                "Each split validates on one month, and trains on all the other development "
                "months.",
                "Some training rows are later than the validation rows. Train only on earlier "
                "months.",
            ),
        ],
    ),
    "Preprocessing": (
        [
            "In each split, we impute both sets with the medians of the training rows.",
            "In each split, we standardise both sets with the numbers from the training rows.",
        ],
        [
            (
                "In each split, we impute each set with its own medians.",
                "The validation rows must be transformed with the numbers from the training rows.",
            ),
            (
                "Before any split, we standardise with the numbers from the whole year.",
                "Preprocessing is fitted too, so it must not learn from validation or test rows.",
            ),
        ],
    ),
    "Model choice": (
        ["We keep the candidate with the best mean validation AUC."],
        [
            (
                "We keep the candidate with the best AUC on the test set.",
                "The test set is used once, after all the choices. Choose by the validation AUC.",
            ),
            (
                "We keep the candidate with the best mean training AUC.",
                "The training AUC favours a model that overfits. Choose by the validation AUC.",
            ),
        ],
    ),
}


@register_generator(Kind.BY_HAND, "Preprocess a new value")
def generate_preprocessed_value(rng: np.random.Generator) -> Problem:
    known = rng.choice(25, size=4, replace=False)
    median = np.median(known)
    imputed = np.append(known, median)
    mean, std = imputed.mean(), imputed.std()
    is_missing = rng.integers(3) == 0
    value = median if is_missing else rng.integers(0, 35)
    entries = ", ".join(rng.permutation([*map(str, known), "missing"]))
    mistakes = [
        (
            (value - known.mean()) / known.std(),
            "Impute first. The mean and the standard deviation include the imputed value.",
        ),
        ((value - mean) / imputed.std(ddof=1), "Your variance divides by 4. Divide by 5."),
        ((value - mean) / std**2, "You divide by the variance. Divide by its square root."),
    ]
    if is_missing:
        mistakes.append((0, "A missing value becomes the training median, and not the mean."))
        mistakes.append((-mean / std, "A missing value becomes the training median, and not 0."))
    return create_number_problem(
        f"Five training flights have these wind speeds: {entries}. A pipeline imputes with the "
        f"median, and then standardises. Its variance divides by the number of rows. It is fitted "
        f"to these flights. What is its output for a new flight whose wind speed is "
        f"**{'missing' if is_missing else value}**?",
        (value - mean) / std,
        decimals=3,
        tolerance=0.002,
        mistakes=mistakes,
        explanation=f"The median of the known values is {median:g}, and it replaces every missing "
        f"value. The imputed training column has the mean {mean:g} and the standard deviation "
        f"{std:.4f}. The output is ({value:g} − {mean:g}) / {std:.4f} = "
        f"{(value - mean) / std:.3f}.",
    )


@register_generator(Kind.DATA, "Validate a baseline by time")
def generate_baseline_error(rng: np.random.Generator) -> Problem:
    months = rng.permutation(np.repeat(np.arange(1, 11), 5))
    delays = (rng.exponential(25, size=50) + rng.uniform(1, 4) * months - 20).round().astype(int)
    width = int(rng.integers(1, 3))
    periods = [(first, first + width - 1) for first in range(11 - 3 * width, 11, width)]
    results = []
    for first, last in periods:
        is_validation = (months >= first) & (months <= last)
        earlier, validation = delays[months < first], delays[is_validation]
        constants = [
            np.median(earlier),
            earlier.mean(),
            np.median(delays[~is_validation]),
            np.median(validation),
        ]
        results.append([np.abs(validation - constant).mean() for constant in constants])
    errors = np.array(results)
    answer, with_mean, with_later_months, with_validation = errors.mean(axis=0)
    names = [
        f"month {first}" if width == 1 else f"months {first} and {last}" for first, last in periods
    ]
    return create_number_problem(
        f"`months` and `delays` describe a generated development set. Make three splits by time. "
        f"They validate on {names[0]}, on {names[1]}, and on {names[2]}. Each trains on all the "
        f"rows that it may use. The baseline predicts the median delay of its training rows. What "
        f"is the mean of its three validation MAEs?",
        answer,
        decimals=2,
        mistakes=[
            (with_mean, "Your baseline predicts the mean. For the MAE, it predicts the median."),
            (
                with_later_months,
                "Your training rows include later months. Use only the earlier months.",
            ),
            (
                with_validation,
                "You take the median of the validation rows. Fit on the training rows.",
            ),
        ],
        explanation=f"Each split trains on all the months before its validation months. The three "
        f"MAEs are {format_vector(errors[:, 0])}, and their mean is {answer:.2f}.",
        data={"months": months, "delays": delays},
        solution_code="from sklearn.dummy import DummyRegressor\n"
        "from sklearn.model_selection import cross_val_score\n\n"
        "splits = []\n"
        f"for first, last in {periods}:\n"
        "    validation = np.flatnonzero((months >= first) & (months <= last))\n"
        "    splits.append((np.flatnonzero(months < first), validation))\n"
        'model = DummyRegressor(strategy="median")\n'
        'scoring = "neg_mean_absolute_error"\n'
        "answer = -cross_val_score(model, months[:, None], delays, cv=splits, "
        "scoring=scoring).mean()",
    )


@register_generator(Kind.BUG, "Review a project plan")
def generate_plan_review(rng: np.random.Generator) -> Problem:
    faulty_part = str(rng.choice(list(PROJECT_PARTS)))
    descriptions = {part: str(rng.choice(correct)) for part, (correct, _) in PROJECT_PARTS.items()}
    faults = PROJECT_PARTS[faulty_part][1]
    descriptions[faulty_part], reason = faults[rng.integers(len(faults))]
    return create_choice_problem(
        rng,
        "A team wants to predict, before departure, which of next month's flights will be late. "
        "Its development set is January to October, and its test set is November and December. It"
        " compares several candidate models on several splits."
        + format_table(["Part", "Plan"], descriptions.items())
        + "Exactly one part of the plan has a mistake. Which one?",
        faulty_part,
        wrong=[
            (part, f'This part is correct. Read the part "{faulty_part}" again. {reason}')
            for part in PROJECT_PARTS
            if part != faulty_part
        ],
        explanation=f'The mistake is in the part "{faulty_part}". {reason}',
    )
