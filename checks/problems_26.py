"""Problem generators for lesson 26: Markov chains."""

from collections import Counter
from itertools import pairwise

import numpy as np

from mlcourse.problems import (
    Kind,
    Problem,
    create_choice_problem,
    create_number_problem,
    format_table,
    redraw_unless,
    register_generator,
)

WORDS = ["we", "can", "work", "now", "here"]
START, END = "<s>", "</s>"


def draw_sentences(rng: np.random.Generator, sentence_count: int) -> list[str]:
    lengths = rng.integers(3, 6, size=sentence_count)
    return [
        " ".join(WORDS[index] for index in rng.integers(len(WORDS), size=length))
        for length in lengths
    ]


def list_transitions(sentences: list[str]) -> list[tuple[str, str]]:
    return [pair for sentence in sentences for pair in pairwise([START, *sentence.split(), END])]


def format_sentences(sentences: list[str]) -> str:
    return "\n\n" + "\n".join(f"- {sentence}" for sentence in sentences) + "\n\n"


@register_generator(Kind.BY_HAND, "The probability of the next word")
def generate_next_word_probability(rng: np.random.Generator) -> Problem:
    total, count = int(rng.integers(10, 41)), int(rng.integers(0, 9))
    text = (
        f'In a training set, the context "balance the" occurs {total} times. The count of '
        f'"budget" after it is {count}. '
    )
    mistakes = [(count / total, "This is the maximum likelihood estimate, from the counts alone.")]
    if rng.integers(2):
        alpha, word_count = rng.choice([0.1, 0.5, 2]), 10 * int(rng.integers(2, 11))
        text += (
            f"There are $V = {word_count}$ possible next words. Use additive smoothing, with "
            f"$\\alpha = {alpha:g}$."
        )
        answer = (count + alpha) / (total + alpha * word_count)
        working = (
            f"(count + α) / (total + αV) is ({count} + {alpha:g}) / ({total} + {alpha:g} × "
            f"{word_count})"
        )
        mistakes += [
            (
                (count + alpha) / (total + alpha),
                "Each of the $V$ words gets $\\alpha$, so add $\\alpha V$ to the total.",
            ),
            ((count + alpha) / (total + word_count), "Add $\\alpha V$ to the total, not $V$."),
        ]
    else:
        weight, shorter = rng.choice([0.1, 0.2, 0.3, 0.7, 0.8]), rng.integers(1, 10) / 100
        text += (
            f'After the shorter context "the", "budget" has the probability {shorter}. Use '
            f"interpolation, with the weight $\\lambda = {weight}$ for the shorter context."
        )
        answer = (1 - weight) * count / total + weight * shorter
        working = f"The weighted sum is {1 - weight:g} × {count} / {total} + {weight} × {shorter}"
        mistakes += [
            (
                weight * count / total + (1 - weight) * shorter,
                "You swapped the weights. The shorter context gets $\\lambda$.",
            ),
            (
                (count / total + shorter) / 2,
                "This is the plain mean. Use the weights $1 - \\lambda$ and $\\lambda$.",
            ),
        ]
    return create_number_problem(
        f'{text} What is the probability of "budget" after "balance the"?',
        answer,
        decimals=4,
        mistakes=mistakes,
        explanation=f"{working} = {answer:.4f}.",
    )


@register_generator(Kind.BY_HAND, "The stationary distribution")
def generate_stationary_probability(rng: np.random.Generator) -> Problem:
    leaving = rng.choice(np.arange(1, 20), size=2, replace=False) / 20
    P = np.array([[1 - leaving[0], leaving[0]], [leaving[1], 1 - leaving[1]]])
    state = int(rng.integers(2))
    answer = np.linalg.matrix_power(P, 1024)[0, state]
    return create_number_problem(
        "A Markov chain with two states has this transition matrix."
        + format_table(["State", "To A", "To B"], [["From A", *P[0]], ["From B", *P[1]]])
        + f"What is the probability of {'AB'[state]} in the stationary distribution?",
        answer,
        decimals=3,
        mistakes=[
            (
                1 - answer,
                "This is the probability of the other state. The state that the chain leaves less"
                " often has the higher probability.",
            ),
            (P[state, state], "This is the probability of staying in the state for one step."),
            (
                P[:, state].mean(),
                "This is the result of only one step from (0.5, 0.5). Find the distribution that "
                "a step does not change.",
            ),
        ],
        explanation="The same amount must move in both directions: "
        f"${leaving[0]:g}\\,\\pi_A = {leaving[1]:g}\\,\\pi_B$. The two probabilities add up to 1, "
        f"so the answer is {leaving[1 - state]:g} / {leaving.sum():g} = {answer:.3f}.",
    )


@register_generator(Kind.DATA, "The perplexity of new sentences")
def generate_perplexity(rng: np.random.Generator) -> Problem:
    training, test = draw_sentences(rng, 10), draw_sentences(rng, 3)
    redraw_unless(set(" ".join(training).split()) == set(WORDS))
    alpha = rng.choice([0.1, 0.2, 0.5, 2])
    counts = Counter(list_transitions(training))
    totals = Counter(context for context, _ in counts.elements())
    transitions = list_transitions(test)
    numerators = np.array([counts[pair] + alpha for pair in transitions])
    context_totals = np.array([totals[context] for context, _ in transitions])
    losses = -np.log(numerators / (context_totals + 7 * alpha))
    is_word = [word != END for _, word in transitions]
    perplexity = np.exp(losses.mean())
    return create_number_problem(
        "`training` and `test` hold generated sentences. Split them at the spaces, and add a "
        "start marker and an end marker to each. "
        "Fit a Markov chain of order 1 to `training`, with additive smoothing and "
        f"$\\alpha = {alpha:g}$. There are $V = 7$ possible next words: five words, the end "
        "marker and the marker for an unknown word. What is the perplexity of `test`? Take one "
        "mean over all its words and end markers.",
        perplexity,
        decimals=2,
        mistakes=[
            (losses.mean(), "This is the log-loss. The perplexity is $e$ to this power."),
            (np.exp(losses[is_word].mean()), "Include the probability of each end marker."),
            (
                np.exp(-np.log(numerators / (context_totals + alpha)).mean()),
                "Add $\\alpha V$ to each total, not only $\\alpha$.",
            ),
        ],
        explanation=f"The test set has {len(losses)} transitions. Their values of $-\\ln P$ add "
        f"up to {losses.sum():.3f}. The mean is {losses.mean():.4f}, and $e$ to this power is "
        f"{perplexity:.2f}.",
        data={"training": training, "test": test},
        solution_code="from course_lib.models import MarkovChain\n\n"
        f"chain = MarkovChain(order=1, smoothing={alpha:g})\n"
        "chain.fit([sentence.split() for sentence in training])\n"
        "answer = chain.perplexity([sentence.split() for sentence in test])",
    )


@register_generator(Kind.CONCEPT, "What can a chain generate?")
def generate_possible_sentence(rng: np.random.Generator) -> Problem:
    training = draw_sentences(rng, 4)
    seen = set(list_transitions(training))
    unseen = {
        sentence: [pair for pair in list_transitions([sentence]) if pair not in seen]
        for sentence in draw_sentences(rng, 40)
        if sentence not in training
    }
    possible = [sentence for sentence, pairs in unseen.items() if not pairs]
    redraw_unless(possible)
    correct = possible[0]
    # Options of equal length, so that the shortest is not the probable answer.
    impossible = [
        sentence
        for sentence, pairs in unseen.items()
        if pairs and sentence.count(" ") == correct.count(" ")
    ]
    redraw_unless(len(impossible) >= 3)
    impossible.sort(key=lambda sentence: len(unseen[sentence]))
    return create_choice_problem(
        rng,
        "A Markov chain of order 1 is trained on four generated sentences, with start and end "
        "markers and no smoothing."
        + format_sentences(training)
        + "Which complete sentence can the chain generate?",
        correct,
        wrong=[
            (
                sentence,
                f"The transition `{' → '.join(unseen[sentence][0])}` is not in the training set, "
                "so its probability is 0.",
            )
            for sentence in impossible[:3]
        ],
        explanation=f"Every transition in `{' → '.join([START, *correct.split(), END])}` occurs "
        "in some training sentence. The chain uses only the previous word, so it can combine "
        "transitions from different sentences.",
    )
