"""Problem generators for lesson 43: text embeddings and the scores of a search engine."""

import numpy as np

from mlcourse.problems import (
    Kind,
    Problem,
    compute_cosine,
    create_bug_problem,
    create_number_problem,
    format_table,
    format_vector,
    redraw_unless,
    register_generator,
)

# Each line of the encoder: its name, its valid expression, and (bug, cause) pairs.
ENCODER_LINES = [
    (
        "embedded",
        "normalize_rows(table[ids] + positions[: len(ids)])",
        [
            (
                "normalize_rows(table[ids] + positions[ids])",
                "A position embedding is selected by the token's position, not by its id.",
            ),
            ("normalize_rows(table[ids])", "The position embeddings must be added."),
        ],
    ),
    (
        "attended",
        "normalize_rows(embedded + run_attention(embedded))",
        [
            ("normalize_rows(run_attention(embedded))", "The residual connection is missing."),
            (
                "embedded + normalize_rows(run_attention(embedded))",
                "The normalisation must be applied to the whole sum.",
            ),
        ],
    ),
    (
        "encoded",
        "normalize_rows(attended + run_feed_forward(attended))",
        [
            (
                "normalize_rows(embedded + run_feed_forward(attended))",
                "The residual connection must add the input of this step, `attended`.",
            ),
            (
                "normalize_rows(attended + run_feed_forward(embedded))",
                "The feed-forward layer must receive the result of the attention step.",
            ),
        ],
    ),
    (
        "pooled",
        "encoded.mean(axis=0)",
        [
            ("encoded.mean(axis=1)", "The mean must be over the tokens, which are along axis 0."),
            ("encoded[0]", "Mean pooling uses all the tokens, not only the first."),
        ],
    ),
    (
        "text_embedding",
        "pooled / np.linalg.norm(pooled)",
        [
            ("pooled / pooled.sum()", "A unit vector needs a division by the norm."),
            ("pooled / np.linalg.norm(encoded)", "The divisor must be the norm of `pooled`."),
        ],
    ),
]
EQUIVALENT_LINES = {
    "embedded": "normalize_rows(table[ids] + positions[np.arange(len(ids))])",
    "pooled": "encoded.sum(axis=0) / len(ids)",
    "text_embedding": "pooled / np.sqrt(pooled @ pooled)",
}


@register_generator(Kind.BY_HAND, "The cosine of two text embeddings")
def generate_pooled_cosine(rng: np.random.Generator) -> Problem:
    texts = [rng.integers(-4, 9, size=(count, 2)) for count in rng.permutation([2, 3])]
    query, document = (tokens.mean(axis=0) for tokens in texts)
    redraw_unless(query.any() and document.any() and np.vstack(texts).any(axis=1).all())
    cosine = compute_cosine(query, document)
    unit_means = [(x / np.linalg.norm(x, axis=1, keepdims=True)).mean(axis=0) for x in texts]
    query_rows, document_rows = (", ".join(map(format_vector, tokens)) for tokens in texts)
    return create_number_problem(
        f"An encoder gives a query the token vectors {query_rows}. It gives a document the token "
        f"vectors {document_rows}. Use mean pooling. What is the cosine similarity of the two "
        "text embeddings? Keep four decimals in each step.",
        cosine,
        decimals=2,
        mistakes=[
            (query @ document, "This is the dot product of the means. Divide it by both norms."),
            (
                compute_cosine(texts[0][0], texts[1][0]),
                "You used only the first token of each text. Take the mean of all its tokens.",
            ),
            (unit_means[0] @ unit_means[1], "Take each mean first, and then normalise it."),
        ],
        explanation=f"The means are {format_vector(query)} and {format_vector(document)}. Their "
        f"dot product is {query @ document:.4f}, and their norms are {np.linalg.norm(query):.4f} "
        f"and {np.linalg.norm(document):.4f}. So the cosine is {cosine:.2f}.",
    )


@register_generator(Kind.BY_HAND, "The mean reciprocal rank")
def generate_mrr(rng: np.random.Generator) -> Problem:
    scores = rng.integers(0, 9, size=(4, 5)) / 10
    targets = rng.integers(5, size=4)
    target_scores = scores[np.arange(4), targets][:, None]
    ranks = np.sum(scores >= target_scores, axis=1)
    names = list("ABCDE")
    rows = [
        [str(index + 1), *[f"{score:.1f}" for score in scores[index]], names[target]]
        for index, target in enumerate(targets)
    ]
    return create_number_problem(
        "A search engine gives these scores to the documents A to E.\n\n"
        f"{format_table(['query', *names, 'right document'], rows)}\n\n"
        "The rank of the right document is the number of documents, including itself, whose "
        "score is at least as high as its score. What is the mean reciprocal rank?",
        np.mean(1 / ranks),
        decimals=3,
        mistakes=[
            (1 / ranks.mean(), "Take 1/rank for each query first, and then the mean."),
            (ranks.mean(), "This is the mean rank. Take the mean of 1/rank."),
            (
                np.mean(1 / (1 + np.sum(scores > target_scores, axis=1))),
                "Count the documents with an equal score too.",
            ),
        ],
        explanation=f"The ranks are {format_vector(ranks)}. Their reciprocals are "
        f"{format_vector(1 / ranks)}, and the mean of those is {np.mean(1 / ranks):.3f}.",
    )


@register_generator(Kind.DATA, "The loss of contrastive learning")
def generate_contrastive_loss(rng: np.random.Generator) -> Problem:
    questions = rng.normal(size=(6, 4)).round(1)
    answers = (questions + rng.normal(size=(6, 4))).round(1)
    redraw_unless(questions.any(axis=1).all() and answers.any(axis=1).all())
    scale = int(rng.choice([5, 10, 20]))
    products = questions @ answers.T
    cosines = products / np.outer(*np.linalg.norm([questions, answers], axis=2))

    def compute_losses(logits: np.ndarray) -> np.ndarray:
        return np.logaddexp.reduce(logits, axis=1) - logits.diagonal()

    losses = compute_losses(scale * cosines)
    return create_number_problem(
        "Row `i` of `questions` and row `i` of `answers` are generated vectors for a question and "
        "its own answer. They are not unit vectors. For each question, the logits are its cosine "
        f"similarities with all six answers, times {scale}. Its loss is the cross-entropy for its "
        "own answer, with the natural logarithm. What is the mean loss of the six questions?",
        losses.mean(),
        decimals=3,
        data={"questions": questions, "answers": answers},
        solution_code="from course_lib.features import normalize\n"
        "from course_lib.models import softmax\n"
        f"P = softmax({scale} * normalize(questions) @ normalize(answers).T)\n"
        "answer = -np.log(P.diagonal()).mean()",
        mistakes=[
            (compute_losses(cosines).mean(), f"Multiply the cosines by {scale}."),
            (compute_losses(scale * products).mean(), "Use cosines, not dot products."),
            (compute_losses(scale * cosines.T).mean(), "Apply the softmax over the answers."),
            (losses.sum(), "This is the sum of the losses. Divide it by 6."),
        ],
        explanation="Apply the softmax to each row of logits, and take minus the logarithm of the "
        f"diagonal. The losses are {format_vector(losses)}, and their mean is {losses.mean():.3f}.",
    )


@register_generator(Kind.BUG, "A bug in a text encoder")
def generate_encoder_bug(rng: np.random.Generator) -> Problem:
    return create_bug_problem(
        rng,
        "This code should compute a unit text embedding, with one transformer block and mean "
        "pooling. Rows are tokens. As in MiniLM, layer normalisation (`normalize_rows`) follows "
        "the sum of the embeddings and each residual connection.",
        ENCODER_LINES,
        EQUIVALENT_LINES,
    )
