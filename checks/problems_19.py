"""Problem generators for lesson 19: kernel PCA."""

import numpy as np

from mlcourse.problems import (
    Kind,
    Problem,
    create_number_problem,
    format_table,
    format_vector,
    redraw_unless,
    register_generator,
)


@register_generator(Kind.BY_HAND, "Centring a kernel")
def generate_centred_entry(rng: np.random.Generator) -> Problem:
    features = rng.integers(0, 5, size=(4, 3))
    training = features[:3]
    products = features @ training.T
    K = products[:3]
    row, column = int(rng.integers(4)), int(rng.integers(3))
    names = ["A", "B", "C", "the new point"]
    mean = training.mean(axis=0)
    answer = (features[row] - mean) @ (training[column] - mean)
    entry, row_mean, column_mean = products[row, column], products[row].mean(), K[:, column].mean()
    new_point = f"A new point has the kernel values {format_vector(products[3])} with A, B and C. "
    return create_number_problem(
        "This is the kernel matrix of three training points."
        + format_table(["Point", *names[:3]], [[name, *values] for name, values in zip(names, K)])
        + (new_point if row == 3 else "")
        + "Centre the kernel on the mean of the training points. "
        f"What is the centred kernel value of {names[row]} with {names[column]}?",
        answer,
        decimals=2,
        mistakes=[
            (entry - row_mean - column_mean, "Add the overall mean too."),
            (
                entry - row_mean - column_mean - K.mean(),
                "Add the overall mean. Do not subtract it.",
            ),
            (
                entry - K.mean(),
                "Subtract the row mean and the column mean, and then add the overall mean.",
            ),
        ],
        explanation=f"The entry is {entry}, and its row mean is {row_mean:.3f}. In the training "
        f"matrix, the column mean is {column_mean:.3f} and the overall mean is {K.mean():.3f}. "
        f"So {entry} − {row_mean:.3f} − {column_mean:.3f} + {K.mean():.3f} = {answer:.2f}.",
    )


@register_generator(Kind.DATA, "The coordinate of a new point")
def generate_new_coordinate(rng: np.random.Generator) -> Problem:
    points = rng.uniform(-2, 2, size=(19, 2)).round(2)
    X, new_point = points[:-1], points[-1:]
    gamma, index = rng.choice([0.2, 0.4, 0.8]), int(rng.integers(3))
    kernel = np.exp(-gamma * np.sum((points[:, None] - X) ** 2, axis=2))
    centred = kernel - kernel[:-1].mean(axis=0)
    centred -= centred.mean(axis=1, keepdims=True)
    eigenvalues, eigenvectors = np.linalg.eigh(centred[:-1])
    redraw_unless(np.diff(eigenvalues[-4:]).min() > 0.1)  # so that the components are well defined
    eigenvalue, v = eigenvalues[-1 - index], eigenvectors[:, -1 - index]
    product = abs(centred[-1] @ v)
    coordinate = product / np.sqrt(eigenvalue)
    return create_number_problem(
        "Each row of `X` is one generated point. Fit kernel PCA to `X`, with the RBF kernel and "
        f"$\\gamma = {gamma}$. What is the coordinate of `new_point` along the "
        f"**{['first', 'second', 'third'][index]}** component? The sign of a component is "
        "arbitrary, so give the absolute value.",
        coordinate,
        decimals=3,
        mistakes=[
            (
                abs(kernel[-1] @ v) / np.sqrt(eigenvalue),
                "Centre the kernel values of the new point too, with the training means.",
            ),
            (product, "You multiplied by the unit eigenvector $v$. Use $\\alpha = z / \\lambda$."),
            (
                product / eigenvalue,
                "You used $v / \\lambda$. Use $z / \\lambda$, where $z = \\sqrt{\\lambda}\\,v$.",
            ),
            (
                product * np.sqrt(eigenvalue),
                "You multiplied by the coordinates $z$. Divide them by $\\lambda$ first.",
            ),
        ],
        explanation="In the centred kernel matrix, this component has the eigenvalue "
        f"$\\lambda = {eigenvalue:.4f}$. Its training coordinates are "
        "$z = \\sqrt{\\lambda}\\,v$. The dot product of $z / \\lambda$ with the centred kernel "
        f"values of the new point has the absolute value {coordinate:.3f}.",
        data={"X": X, "new_point": new_point},
        solution_code="from course_lib.embedding import KernelPCA\n\n"
        f'model = KernelPCA(n_components=3, kernel="rbf", gamma={gamma}).fit(X)\n'
        f"answer = abs(model.transform(new_point)[0, {index}])",
    )


@register_generator(Kind.CONCEPT, "What an eigenvalue measures")
def generate_changed_eigenvalue(rng: np.random.Generator) -> Problem:
    point_count, variance = 5 * int(rng.integers(2, 9)), int(rng.integers(2, 20))
    factor = int(rng.integers(2, 5))
    changes = [
        (
            f"multiply every feature by {factor}",
            point_count,
            variance * factor**2,
            f"Each coordinate is multiplied by {factor}, so the variance is multiplied by "
            f"{factor**2}.",
        ),
        (
            f"add {factor} to every feature",
            point_count,
            variance,
            "Centring removes the added number, so the variance stays the same.",
        ),
        (
            f"replace each point with {factor} copies of it",
            point_count * factor,
            variance,
            f"The variance stays the same, but there are {factor} times as many points.",
        ),
    ]
    change, new_count, new_variance, reason = changes[rng.integers(len(changes))]
    eigenvalue = new_count * new_variance
    other_values = {point_count * variance * factor**power for power in range(3)} - {eigenvalue}
    return create_number_problem(
        f"{point_count} points have a variance of {variance} along their first principal "
        f"component, when you divide by $n$. You {change}. Then you compute the matrix $K$ of the "
        "dot products of the points, and centre it. What is its largest eigenvalue?",
        eigenvalue,
        decimals=0,
        mistakes=[
            (
                new_variance,
                "This is the variance. The eigenvalue of $K$ is $n$ times the variance.",
            ),
            *[
                (value, f"The effect of the change is different. {reason}")
                for value in sorted(other_values)
            ],
        ],
        explanation=f"{reason} The eigenvalue is the sum of the squared coordinates, which is $n$ "
        f"times the variance: {new_count} × {new_variance} = {eigenvalue}.",
    )
