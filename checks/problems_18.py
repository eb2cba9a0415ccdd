"""Problem generators for lesson 18: principal component analysis."""

import numpy as np

from mlcourse.problems import (
    Kind,
    Problem,
    create_choice_problem,
    create_number_problem,
    format_vector,
    register_generator,
)

UNIT_VECTORS = np.array([[0.6, 0.8], [0.8, 0.6], [0.6, -0.8], [0.8, -0.6]])


@register_generator(Kind.BY_HAND, "The variance along a direction")
def generate_directional_variance(rng: np.random.Generator) -> Problem:
    centred = rng.integers(-4, 5, size=(4, 2))
    centred[-1] = -centred[:-1].sum(axis=0)  # so that the mean is a pair of integers
    mean = rng.integers(1, 6, size=2)
    X = centred + mean
    u = rng.choice(UNIT_VECTORS)
    variance = u @ np.cov(X.T, bias=True) @ u
    return create_number_problem(
        f"Four points are {', '.join(map(format_vector, X))}. What is the variance of their "
        f"coordinates along the unit vector {format_vector(u)}? Divide by $n$, not by $n - 1$.",
        variance,
        decimals=2,
        mistakes=[
            (np.mean((X @ u) ** 2), "These points are not centred. Subtract their mean first."),
            (u**2 @ X.var(axis=0), "You left out the covariance of the two columns."),
            (variance * 4 / 3, "You divided by $n - 1 = 3$. Divide by 4."),
            (variance * 4, "This is the sum of the squared coordinates. Divide it by 4."),
        ],
        explanation=f"Subtract the mean, {format_vector(mean)}. The dot products with the unit "
        f"vector are then {format_vector(centred @ u)}. The mean of their squares is "
        f"{variance:.2f}.",
    )


@register_generator(Kind.DATA, "The variance that PCA keeps")
def generate_explained_variance(rng: np.random.Generator) -> Problem:
    X = (rng.normal(size=(20, 5)) @ rng.normal(size=(5, 5)) + rng.uniform(2, 9, size=5)).round(1)
    k, is_standardised = int(rng.integers(1, 4)), bool(rng.integers(2))
    centred = X - X.mean(axis=0)
    scaled = centred / X.std(axis=0)
    used, unused = (scaled, centred) if is_standardised else (centred, scaled)

    def compute_percentages(matrix: np.ndarray, power: int = 2) -> np.ndarray:
        values = np.linalg.svd(matrix, compute_uv=False) ** power
        return 100 * values / values.sum()

    percentages = compute_percentages(used)
    instruction = "Standardise the columns." if is_standardised else "Do not scale the columns."
    return create_number_problem(
        f"Each row of `X` is one generated sample. **{instruction}** Then do PCA, and keep the "
        f"first {'component' if k == 1 else f'{k} components'}. What percentage of the total "
        "variance do you keep? Give a number from 0 to 100.",
        percentages[:k].sum(),
        decimals=1,
        mistakes=[
            (
                compute_percentages(unused)[:k].sum(),
                f"PCA depends on the units of the columns. {instruction}",
            ),
            (
                compute_percentages(X)[:k].sum(),
                "This is the SVD of the original matrix. PCA centres the columns first.",
            ),
            (
                compute_percentages(used, power=1)[:k].sum(),
                "You added singular values. The variances are proportional to their squares.",
            ),
            (percentages[:k].sum() / 100, "This is a fraction. Multiply it by 100."),
        ],
        explanation=f"The five components have {format_vector(percentages.round(2))} per cent of "
        f"the variance. You keep {percentages[:k].sum():.1f} per cent.",
        data={"X": X},
        solution_code="from course_lib import embedding, features\n\n"
        f"pca = embedding.PCA({k}).fit({'features.standardize(X)' if is_standardised else 'X'})\n"
        "answer = 100 * pca.explained_variance_ratio_.sum()",
    )


@register_generator(Kind.CONCEPT, "Recognising a principal component")
def generate_component_direction(rng: np.random.Generator) -> Problem:
    a, b = rng.choice([1, 2, 3, 4], size=2, replace=False) * [1, rng.choice([-1, 1])]
    components = np.array([[a, b], [abs(b), -np.sign(b) * a]])
    scales = np.sort(rng.choice([1, 2, 3, 4, 5], size=2, replace=False))[::-1]
    C = components.T @ np.diag(scales) @ components
    eigenvalues = scales * (a**2 + b**2)
    index = int(rng.integers(2))
    names = ["first", "second"]
    messages = [
        f"$C$ multiplies {format_vector(v)} by {eigenvalue}, which is the {size} eigenvalue. So "
        f"this is the {name} component."
        for v, eigenvalue, size, name in zip(components, eigenvalues, ["larger", "smaller"], names)
    ]
    return create_choice_problem(
        rng,
        f"A covariance matrix $C$ has the rows {format_vector(C[0])} and {format_vector(C[1])}. "
        f"Which vector lies along the **{names[index]}** principal component? The vectors are not "
        "scaled to length 1.",
        format_vector(components[index]),
        wrong=[
            (format_vector(components[1 - index]), messages[1 - index]),
            *[
                (
                    format_vector(v),
                    f"$C$ changes this vector into {format_vector(C @ v)}, which has another "
                    "direction. So it is not an eigenvector.",
                )
                for v in components * [1, -1]
            ],
        ],
        explanation=f"Multiply each vector by $C$. Two are eigenvectors. {' '.join(messages)}",
    )
