"""Checks for lesson 21: likelihood, Bayes' rule and naive Bayes."""

from functools import partial
from math import lgamma

import numpy as np

from course_lib.practice.exercises import (
    ChoiceExercise,
    Exercise,
    FunctionExercise,
    MethodExercise,
    Mistake,
    Stage,
    ValueExercise,
)

UNDERFLOW = "The product of many small numbers underflows to 0. Take logarithms first, then add."
NOT_NORMALISED = "These are the right products. Divide them by their sum."
OLD_TOTAL = "You divide by the total before smoothing. Divide by the sum of the smoothed counts."


def compute_poisson_logs(counts: list[int], rate: float) -> np.ndarray:
    return np.array([x * np.log(rate) - rate - lgamma(x + 1) for x in counts])


def compute_normal_logs(samples: np.ndarray, mean: float, sd: float) -> np.ndarray:
    return -(((samples - mean) / sd) ** 2) / 2 - np.log(sd * np.sqrt(2 * np.pi))


def normalise_sum(values: np.ndarray) -> np.ndarray:
    return values / values.sum()


def compute_scores(
    counts: np.ndarray,
    labels: np.ndarray,
    new_counts: np.ndarray,
    alpha: float,
    smoothed_word_count: int | None = None,
) -> np.ndarray:
    """The denominator includes `alpha` for `smoothed_word_count` words: by default, for all."""
    if smoothed_word_count is None:
        smoothed_word_count = counts.shape[1]
    totals = np.array([counts[labels == label].sum(axis=0) for label in np.unique(labels)])
    denominators = totals.sum(axis=1, keepdims=True) + alpha * smoothed_word_count
    log_likelihoods = np.log((totals + alpha) / denominators) @ new_counts
    return np.log(normalise_sum(np.bincount(labels))) + log_likelihoods


def convert_scores(scores: np.ndarray) -> np.ndarray:
    return normalise_sum(np.exp(scores - scores.max()))


def predict_posterior(
    counts: np.ndarray,
    labels: np.ndarray,
    new_counts: np.ndarray,
    alpha: float,
    smoothed_word_count: int | None = None,
) -> np.ndarray:
    return convert_scores(compute_scores(counts, labels, new_counts, alpha, smoothed_word_count))


def predict_without_word_logarithms(
    counts: np.ndarray, labels: np.ndarray, new_counts: np.ndarray, alpha: float
) -> np.ndarray:
    totals = [counts[labels == label].sum(axis=0) for label in np.unique(labels)]
    probabilities = np.array([normalise_sum(total + alpha) for total in totals])
    return convert_scores(np.log(np.bincount(labels)) + probabilities @ new_counts)


def replace_priors(
    posterior: np.ndarray, labels: np.ndarray, priors: np.ndarray | int
) -> np.ndarray:
    return normalise_sum(posterior / np.bincount(labels) * priors)


def make_case(counts: list, labels: list, new_counts: list, alpha: float = 1) -> tuple:
    return np.array(counts), np.array(labels), np.array(new_counts), alpha


TURNS: dict[str, Exercise] = {
    "21.T1": FunctionExercise(
        reference=lambda samples, mean, sd: compute_normal_logs(samples, mean, sd).sum(),
        cases=[
            (np.array([3.0, 4.0, 6.0]), 4, 1),
            (np.array([1.0, -2.5]), 0.5, 2),
            (np.linspace(0, 10, 2000), 6, 3),
        ],
        forbidden=["compute_log_likelihood", "logpdf", "pdf"],
        allow_loops=False,
        mistakes=[
            Mistake(lambda *a: np.log(np.exp(compute_normal_logs(*a)).prod()), UNDERFLOW),
            Mistake(
                lambda *a: np.exp(compute_normal_logs(*a)).prod(),
                "This is the likelihood. Add the logarithms of the densities.",
            ),
            Mistake(
                lambda *a: np.exp(compute_normal_logs(*a)).sum(),
                "You add the densities. Add their logarithms.",
            ),
            Mistake(
                lambda *a: np.log(np.exp(compute_normal_logs(*a)).sum()),
                "You add before you take the logarithm. Use the opposite order.",
            ),
            Mistake(
                lambda *a: compute_normal_logs(*a).mean(),
                "This is the mean for one sample. Return the sum.",
            ),
            Mistake(
                lambda *a: compute_normal_logs(*a).prod(), "You multiply the logarithms. Add them."
            ),
            Mistake(compute_normal_logs, "You still have one value for each sample. Add them."),
        ],
        hints=[
            "`compute_density(samples, mean, sd)` gives all the densities at once.",
            "Apply `np.log` to the densities. Then add the results with `np.sum`.",
        ],
        success_message="The logarithm of a product is the sum of the logarithms.",
    ),
    "21.T2": FunctionExercise(
        reference=lambda priors, likelihoods: normalise_sum(priors * likelihoods),
        cases=[
            (np.array([0.8, 0.2]), np.array([0.1, 0.7])),
            (np.array([0.2, 0.3, 0.5]), np.array([0.4, 0.1, 0.2])),
        ],
        forbidden=["compute_posterior"],
        allow_loops=False,
        mistakes=[
            Mistake(lambda p, q: p * q, NOT_NORMALISED),
            Mistake(lambda p, q: normalise_sum(q), "You do not use the priors. Multiply by them."),
            Mistake(
                lambda p, q: normalise_sum(p + q),
                "Multiply each prior by its likelihood. Do not add them.",
            ),
            Mistake(
                lambda p, q: p * q / q.sum(),
                "Divide by the sum of the products, not by the sum of the likelihoods.",
            ),
            Mistake(
                lambda p, q: p * q / (p * q)[:2].sum(),
                "You add only two products. There can be more than two classes.",
            ),
            Mistake(
                lambda p, q: normalise_sum(p @ q),
                "`@` adds the products. Use `*` to keep one product for each class.",
            ),
        ],
        hints=[
            "The numerator of Bayes' rule is one product. The denominator is the sum of all the "
            "products.",
            "Multiply the two arrays with `*`. Divide the result by its own sum.",
        ],
        success_message="Multiply each prior by its likelihood, and normalise.",
    ),
    "21.T3": FunctionExercise(
        reference=lambda word_counts, alpha: normalise_sum(word_counts + alpha),
        cases=[(np.array([0, 5, 2]), 1), (np.array([3, 0, 0, 9]), 0.5)],
        forbidden=["estimate_probabilities", "MultinomialNB"],
        allow_loops=False,
        mistakes=[
            Mistake(lambda c, alpha: (c + alpha) / c.sum(), OLD_TOTAL),
            Mistake(
                lambda c, alpha: (c + alpha) / (c.sum() + alpha),
                "The total grows by `alpha` for every word, not only once.",
            ),
            Mistake(lambda c, alpha: normalise_sum(c + 1), "You always add 1. Use `alpha`."),
            Mistake(lambda c, alpha: normalise_sum(c), "Add `alpha` to every count first."),
            Mistake(
                lambda c, alpha: normalise_sum(c) + alpha,
                "Add `alpha` to the counts, before you divide.",
            ),
            Mistake(
                lambda c, alpha: c + alpha,
                "These are the smoothed counts. Divide them by their sum.",
            ),
            Mistake(
                lambda c, alpha: (c + alpha) / len(c),
                "Divide by the sum of the smoothed counts, not by the number of words.",
            ),
        ],
        hints=[
            "In the example, the counts 0, 5, 2 became the probabilities 0.1, 0.6, 0.3. Where "
            "does the 10 come from?",
            "Add `alpha` to the array. Divide the new array by its own sum.",
        ],
        success_message="No word has the probability 0 now.",
    ),
}

EXERCISES: dict[str, Exercise] = {
    "21.1": ValueExercise(
        expected=0.153846,
        mistakes=[
            Mistake(
                0.9,
                "That is the probability of an alarm, given a fire. You need the opposite "
                "condition.",
            ),
            Mistake(
                0.009,
                "That is the fraction of all days that have a fire and an alarm. Count only the "
                "days with an alarm.",
            ),
            Mistake(0.9474, "That assumes that a fire is as common as no fire. Use the priors."),
            Mistake(
                0.0585,
                "That is the probability of an alarm. Which fraction of it comes from fires?",
            ),
            Mistake(0.1818, "You divided real alarms by false ones. Divide by all the alarms."),
            Mistake(
                0.152542,
                "The 5% applies only to the days without a fire, which are 99% of all days.",
            ),
            *[
                Mistake(percent, "That is a percentage. Give a number between 0 and 1.")
                for percent in [15.3846, 15.38, 15.4]
            ],
            Mistake(0.18, "You divided 0.009 by 0.05. Divide by the probability of an alarm."),
            Mistake(0.1709, "The numerator needs the 90% too: not every fire causes an alarm."),
            Mistake(0.1513, "In the denominator, count only the fires that cause an alarm."),
            Mistake(0.01, "That is the prior. Use the alarm as evidence."),
            Mistake(0.8462, "That is the probability that the alarm is false."),
            Mistake(
                0.1624,
                "Your numerator uses 95%, the probability of no alarm without a fire. Use the "
                "probability of an alarm, given a fire.",
            ),
            Mistake(
                0.16102,
                "You use 95% as the probability of an alarm, given a fire. That probability is "
                "90%.",
            ),
        ],
        decimals=3,
        hints=[
            "Imagine 10,000 days. How many have a fire, and how many have none?",
            "Count the alarms in each of these two groups. Which fraction of all the alarms is "
            "real?",
        ],
        success_message="When the cause is rare, most alarms are false.",
    ),
    "21.2": FunctionExercise(
        reference=lambda counts, rate: compute_poisson_logs(counts, rate).sum(),
        cases=[([0], 2.0), ([3], 1.5), ([0, 3, 1, 4], 2), ([2, 2, 7], 0.5), ([0, 5] * 500, 2.5)],
        forbidden=["poisson", "logpmf", "pmf"],
        mistakes=[
            Mistake(
                lambda counts, rate: np.exp(compute_poisson_logs(counts, rate).sum()),
                "That is the likelihood itself. The task asks for its logarithm.",
            ),
            Mistake(
                lambda counts, rate: np.log(np.exp(compute_poisson_logs(counts, rate)).prod()),
                "The product of many small numbers underflows to 0. Take logarithms first, then "
                "add.",
            ),
            Mistake(
                lambda counts, rate: np.log(np.exp(compute_poisson_logs(counts, rate)).sum()),
                "You add the probabilities. Add their logarithms.",
            ),
            Mistake(
                lambda counts, rate: np.exp(compute_poisson_logs(counts, rate)).sum(),
                "That is the sum of the probabilities. Take the logarithm of each, and then add.",
            ),
            Mistake(
                lambda counts, rate: compute_poisson_logs(counts, rate).mean(),
                "That is the mean for one page. All the pages together need the sum.",
            ),
            Mistake(
                lambda counts, rate: sum(x * np.log(rate) - rate for x in counts),
                "The division by the factorial is missing.",
            ),
            Mistake(
                lambda counts, rate: -compute_poisson_logs(counts, rate).sum(),
                "The sign is wrong. The logarithm of a probability is never positive.",
            ),
            Mistake(
                lambda counts, rate: compute_poisson_logs(counts, rate).sum() / np.log(10),
                "That logarithm has base 10. Use the natural logarithm, `np.log`.",
            ),
            Mistake(
                lambda counts, rate: compute_poisson_logs(list(set(counts)), rate).sum(),
                "Every page counts, even when another page has the same count.",
            ),
            Mistake(
                lambda counts, rate: (
                    compute_poisson_logs(counts, rate).sum() + rate * (len(counts) - 1)
                ),
                "You subtract the rate only once. Each page has its own factor `np.exp(-rate)`.",
            ),
        ],
        hints=[
            "Find the probability of each page's count. How do independent pages combine?",
            "Put each count into the Poisson formula, take `np.log` of each result, and add them.",
        ],
        success_message="Add logarithms; do not multiply probabilities.",
    ),
    "21.3": FunctionExercise(
        reference=lambda priors, clues: normalise_sum(priors * clues.prod(axis=0)),
        cases=[
            (np.array([0.5, 0.5]), np.array([[0.3, 0.1], [0.3, 0.1]])),
            (np.array([0.9, 0.1]), np.array([[0.1, 0.6], [0.5, 0.2], [0.2, 0.7]])),
            (np.array([0.2, 0.3, 0.5]), np.array([[0.4, 0.1, 0.0], [0.1, 0.2, 0.9]])),
        ],
        mistakes=[
            Mistake(
                lambda priors, clues: normalise_sum(priors * clues[-1]),
                "The bug is still there: only the last observation has an effect.",
            ),
            Mistake(
                lambda priors, clues: priors * clues.prod(axis=0),
                "These are the right products. Divide them by their sum.",
            ),
            Mistake(
                lambda priors, clues: normalise_sum(clues.prod(axis=0)),
                "Every observation has an effect now, but the priors are missing.",
            ),
            Mistake(
                lambda priors, clues: normalise_sum((priors * clues).prod(axis=0)),
                "You multiply by the priors once for each observation. Use them only once.",
            ),
            Mistake(
                lambda priors, clues: normalise_sum(priors * (priors * clues).prod(axis=0)),
                "Your loop multiplies by `priors` again, but `current` already contains them.",
            ),
            Mistake(
                lambda priors, clues: normalise_sum(priors * clues.sum(axis=0)),
                "You add the likelihoods. For independent observations, multiply them.",
            ),
        ],
        hints=[
            "Which result of the first iteration does the second iteration use?",
            "After one observation, `current` holds the posterior. Use it as the next prior.",
        ],
        success_message="The posterior after one observation is the prior for the next.",
    ),
    "21.4": ValueExercise(
        expected=[0.4503, 0.5146, 0.0352],
        mistakes=[
            Mistake(
                [0.2752, 0.6984, 0.0264],
                "That gives the three species equal priors. Use their fractions of the rows.",
            ),
            Mistake([0.0082, 0.0094, 0.0006], "Divide the three products by their sum."),
            Mistake([0.0187, 0.0474, 0.0018], "Those are the densities. Now apply Bayes' rule."),
            Mistake(
                [0.4415, 0.1988, 0.3596],
                "Those are the priors. Multiply each one by the density at 200 mm.",
            ),
            Mistake(
                [0.4521, 0.5118, 0.0361],
                "The maximum-likelihood standard deviation divides by n. In pandas, use "
                "`std(ddof=0)`.",
            ),
            Mistake(
                [0.4313, 0.5353, 0.0334],
                "Each density needs an area of 1. Divide by its own standard deviation too.",
            ),
            Mistake(
                [0.4598, 0.1799, 0.3603],
                "The density needs the standard deviation, not the variance.",
            ),
            Mistake(
                [45.0, 51.5, 3.5], "Those are percentages. Give probabilities between 0 and 1."
            ),
        ],
        tolerance=0.0012,
        decimals=3,
        item_names=["Adelie", "Chinstrap", "Gentoo"],
        hints=[
            "For each species you need three numbers: a mean, a standard deviation and a prior.",
            "The likelihood of a species is its normal density at 200. Multiply it by the prior. "
            "Then divide the three products by their sum.",
        ],
        success_message="A density can serve as the likelihood in Bayes' rule.",
    ),
    "21.5": ValueExercise(
        expected=[47, 32],
        mistakes=[
            Mistake(
                [46, 32],
                "That is twice the mean. Can this number of taxis produce every observation?",
            ),
            Mistake(
                [45, 32],
                "That number of taxis gives the right mean. Can it produce every observation?",
            ),
            Mistake([47, 2], "That is the ratio for one observation. There are five."),
            Mistake(
                [47, 0.03125],
                "The ratio is inverted. Divide the larger likelihood by the smaller one.",
            ),
            Mistake(
                [47, 3.466],
                "That is the difference between the log-likelihoods. Apply `np.exp` to it.",
            ),
        ],
        tolerance=0.005,
        item_names=["the number of taxis", "the ratio"],
        hints=[
            "With 100 taxis, what is the probability that the next is number 47? And with 40?",
            "Multiply the five probabilities. See what happens to the product as N grows, and "
            "how small N can be before the product is 0.",
        ],
        success_message="Maximum likelihood keeps no probability for results that it has not seen.",
    ),
    "21.6": ChoiceExercise(
        correct="c",
        wrong={
            "a": "That is true of a probability. Is a density a probability?",
            "b": "What is the area under the curve above one exact value?",
            "d": "In centimetres the curve is 100 times as wide, and its area must still be 1.",
        },
        hints=[
            "Under a density, probability is area.",
            "Multiply the curve's height by the width of the range, in metres.",
        ],
        success_message="A density is probability for each unit of width.",
    ),
    "21.7": ChoiceExercise(
        correct="a",
        wrong={
            "b": "A good model would say that. Can naive Bayes distinguish a copy from new "
            "evidence?",
            "c": "That is 0.8 × 0.8. Do the same for the other party, and then normalise.",
            "d": "That would need the other party's likelihood to be 0. Has it become 0?",
        },
        hints=[
            "At 80% against 20%, how many times as large is one likelihood as the other?",
            "Every factor of each product now appears twice. Square both products, and normalise.",
        ],
        success_message="Naive Bayes treats a repetition as new evidence.",
    ),
    "21.8": ChoiceExercise(
        correct="d",
        wrong={
            "a": "The words do have no effect. But Bayes' rule uses more than the likelihood.",
            "b": "Compare 1 with 4. Then compare 1,000,001 with 1,000,004.",
            "c": "The counts are converted to probabilities. How different are these for the two "
            "parties?",
        },
        hints=[
            "Add a million to every count in the lesson's three-word table. Then compute the "
            "probabilities.",
            "If both parties give a paragraph the same likelihood, what is left in Bayes' rule?",
        ],
        success_message="With no evidence, the posterior is the prior.",
    ),
    "21.9": MethodExercise(
        reference=predict_posterior,
        stages=[
            Stage(
                "one word",
                [make_case([[1, 5, 2], [4, 2, 7]], [0, 1], [1, 0, 0])],
                "Add `alpha` to each class's word counts, and divide by their sum. Normalise the "
                "products at the end.",
            ),
            Stage(
                "several words",
                [make_case([[0, 5, 2], [4, 2, 7]], [0, 1], [1, 3, 0], 0.5)],
                "Multiply each log-probability by the count of its word. Use the given `alpha`.",
            ),
            Stage(
                "priors",
                [make_case([[2, 0], [1, 4], [5, 1]], [1, 0, 1], [1, 2])],
                "Add the rows of each class. Its prior is its fraction of the rows.",
            ),
            Stage(
                "three classes",
                [make_case([[2, 0], [1, 4], [5, 1], [3, 3]], [2, 0, 1, 2], [2, 1], 2)],
                "Compute one score for each label from 0 to `labels.max()`.",
            ),
            Stage(
                "a long document",
                [make_case([[5, 4], [4, 5]], [0, 1], [1502, 1500])],
                "Use logarithms, and subtract the largest score before `np.exp`.",
            ),
        ],
        forbidden=["MultinomialNB"],
        mistakes=[
            Mistake(
                lambda *a: compute_scores(*a).argmax(),
                "This is the predicted label. Return the probability of every class.",
            ),
            Mistake(
                lambda c, labels, *rest: replace_priors(
                    predict_posterior(c, labels, *rest), labels, np.bincount(labels, c.sum(axis=1))
                ),
                "A prior is the fraction of the documents, not of the words.",
            ),
            Mistake(
                lambda c, labels, *rest: replace_priors(
                    predict_posterior(c, labels, *rest),
                    labels,
                    np.exp(normalise_sum(np.bincount(labels))),
                ),
                "You add the prior itself to the score. Add its logarithm.",
            ),
            Mistake(compute_scores, "These are the scores. Convert them to probabilities."),
            Mistake(lambda *a: np.exp(compute_scores(*a)), NOT_NORMALISED),
            Mistake(
                lambda *a: normalise_sum(compute_scores(*a)),
                "You normalise the logarithms. Apply `np.exp` first.",
            ),
            Mistake(
                lambda *a: normalise_sum(np.exp(compute_scores(*a))),
                "Every product underflows to 0. Use logarithms, and subtract the largest score "
                "before `np.exp`.",
            ),
            Mistake(partial(predict_posterior, smoothed_word_count=0), OLD_TOTAL),
            Mistake(
                partial(predict_posterior, smoothed_word_count=1),
                "The total of a class grows by `alpha` for every word, not only once.",
            ),
            Mistake(
                lambda c, labels, new, alpha: predict_posterior(c, labels, new, 1),
                "You always add 1. Use `alpha`.",
            ),
            Mistake(
                lambda c, labels, new, alpha: predict_posterior(c, labels, new > 0, alpha),
                "You use each word once. Multiply its log-probability by its count.",
            ),
            Mistake(
                lambda c, labels, *rest: replace_priors(
                    predict_posterior(c, labels, *rest), labels, 1
                ),
                "The priors are missing. Add the logarithm of each prior to its score.",
            ),
            Mistake(
                predict_without_word_logarithms,
                "You multiply the counts by the word probabilities. Take the logarithms of the "
                "probabilities first.",
            ),
            Mistake(
                lambda c, labels, new, alpha: predict_posterior(c + alpha, labels, new, 0),
                "You add `alpha` to every document. Add the rows of a class first, and then add "
                "`alpha` once.",
            ),
        ],
        hints=[
            "Compute the score of one class first. Then put that code in a loop over the labels.",
            "A score is the logarithm of the prior, plus the dot product of `new_counts` with "
            "the log-probabilities. Subtract the largest score, apply `np.exp`, and divide by "
            "the sum.",
        ],
        success_message="You have written naive Bayes for any number of classes.",
    ),
}
