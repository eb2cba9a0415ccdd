"""Problem generators for lesson 21: likelihood, Bayes' rule and naive Bayes."""

import numpy as np

from mlcourse.problems import (
    Kind,
    Problem,
    create_choice_problem,
    create_number_problem,
    format_number,
    format_table,
    format_vector,
    redraw_unless,
    register_generator,
)

WORDS = ["tariff", "jobs", "health"]
PARTIES = ["Democratic", "Republican"]


@register_generator(Kind.BY_HAND, "A posterior from naive Bayes")
def generate_posterior(rng: np.random.Generator) -> Problem:
    counts = rng.integers(0, 9, size=(2, 3))
    redraw_unless(counts.sum(axis=1).all())
    alpha, party = int(rng.integers(1, 3)), int(rng.integers(2))
    prior = rng.choice([0.2, 0.3, 0.4, 0.6, 0.7, 0.8])
    priors = np.array([prior, 1 - prior])
    paragraph = rng.integers(3, size=3)
    totals = counts.sum(axis=1, keepdims=True)
    probabilities = (counts + alpha) / (totals + 3 * alpha)
    products = priors * probabilities[:, paragraph].prod(axis=1)

    def compute_posterior(class_priors: np.ndarray, word_probabilities: np.ndarray) -> float:
        joint = class_priors * np.prod(
            word_probabilities ** np.bincount(paragraph, minlength=3), axis=1
        )
        return joint[party] / joint.sum()

    posterior = compute_posterior(priors, probabilities)
    return create_number_problem(
        "The table shows the word counts of a training set. The vocabulary has only these three "
        "words."
        + format_table(["Party", *WORDS], [[name, *row] for name, row in zip(PARTIES, counts)])
        + f"The priors are {prior:g} for Democratic and {1 - prior:g} for Republican. Use naive "
        "Bayes, with additive "
        f"smoothing and $\\alpha = {alpha}$. What is the posterior of **{PARTIES[party]}** for "
        'the paragraph "'
        + " ".join(WORDS[index] for index in paragraph)
        + '"? Give a number from 0 to 1.',
        posterior,
        decimals=3,
        tolerance=0.002,
        mistakes=[
            (
                compute_posterior(np.ones(2), probabilities),
                "Multiply each likelihood by its prior.",
            ),
            (
                compute_posterior(priors, counts / totals),
                "Add $\\alpha$ to every count before you normalise.",
            ),
            (
                products[party],
                "This is the prior times the likelihood. Divide it by the sum for both parties.",
            ),
            (1 - posterior, "This is the posterior of the other party."),
        ],
        explanation=f"The smoothed word probabilities are {format_vector(probabilities[0])} for "
        f"Democratic, and {format_vector(probabilities[1])} for Republican. Multiply each prior "
        f"by the probabilities of the paragraph's words: {products[0]:.6f} and {products[1]:.6f}. "
        f"So the posterior is {products[party]:.6f} / {products.sum():.6f} = {posterior:.3f}.",
    )


@register_generator(Kind.DATA, "The log-likelihood of a normal distribution")
def generate_log_likelihood(rng: np.random.Generator) -> Problem:
    mean, sd = float(rng.integers(20, 80)), float(rng.integers(3, 12))
    training = rng.normal(mean, sd, size=8).round(1)
    samples = rng.normal(mean, sd, size=rng.integers(15, 30)).round(1)
    data = {"samples": samples}
    instruction = f"A normal distribution has $\\mu = {mean:g}$ and $\\sigma = {sd:g}$."
    arguments = f"{mean:g}, {sd:g}"
    if rng.integers(2):
        mean, sd = training.mean(), training.std()
        data["training"] = training
        instruction = (
            "Fit a normal distribution to `training` by maximum likelihood, so that the variance "
            "divides by $n$."
        )
        arguments = "training.mean(), training.std()"
    squared_sum = np.sum(((samples - mean) / sd) ** 2)
    answer = -squared_sum / 2 - len(samples) * np.log(sd * np.sqrt(2 * np.pi))
    return create_number_problem(
        f"The data are generated, and the values are independent. {instruction} What is the "
        "log-likelihood of `samples` under this distribution? Use the natural logarithm.",
        answer,
        decimals=2,
        mistakes=[
            (
                answer / len(samples),
                "This is the mean of the logarithms. The log-likelihood is their sum.",
            ),
            (answer / np.log(10), "You used the logarithm of base 10. Use `np.log`."),
            (
                answer + len(samples) * np.log(sd),
                "You left out $\\sigma$ in the denominator of the density.",
            ),
            (-answer, "This is minus the log-likelihood, which is the loss."),
        ],
        explanation=f"With $\\mu = {format_number(mean)}$ and $\\sigma = {format_number(sd)}$, "
        f"the squared z-scores add up to {squared_sum:.3f}. So the log-likelihood is "
        f"$-{squared_sum:.3f} / 2 - {len(samples)} \\ln(\\sigma\\sqrt{{2\\pi}}) = {answer:.2f}$.",
        data=data,
        solution_code="from scipy.stats import norm\n\nanswer = norm.logpdf(samples, "
        f"{arguments}).sum()",
    )


@register_generator(Kind.CONCEPT, "Prior, likelihood and posterior")
def generate_probability_term(rng: np.random.Generator) -> Problem:
    counts = rng.choice(np.arange(5, 60), size=(2, 2), replace=False)
    row, word = int(rng.integers(2)), str(rng.choice(WORDS))
    party, both = PARTIES[row], counts[row, 0]
    party_count, word_count, total = counts[row].sum(), counts[:, 0].sum(), counts.sum()
    fractions = [
        (f"{party_count}/{total}", f"the fraction of all the paragraphs that are {party}"),
        (f"{both}/{party_count}", f"the fraction of the {party} paragraphs that contain the word"),
        (f"{both}/{word_count}", f"the fraction of the paragraphs with the word that are {party}"),
        (
            f"{both}/{total}",
            f"the fraction of all the paragraphs that are {party} and contain the word",
        ),
    ]
    redraw_unless(party_count**2 != both * total and party_count * word_count != both * total)
    index = int(rng.integers(3))
    term = ["prior", "likelihood", "posterior"][index]
    correct, meaning = fractions.pop(index)
    return create_choice_problem(
        rng,
        "The table counts the paragraphs of an invented collection."
        + format_table(
            ["Party", f'With "{word}"', f'Without "{word}"'],
            [[name, *values] for name, values in zip(PARTIES, counts)],
        )
        + f'You choose a paragraph at random, and see that it contains "{word}". In Bayes\' rule, '
        f"what is the **{term}** of the class {party}?",
        correct,
        wrong=[
            (option, f"This is {other}. The {term} is {meaning}.") for option, other in fractions
        ],
        explanation=f"The {term} is {meaning}: {correct}.",
    )
