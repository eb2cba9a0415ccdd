"""Every backward rule agrees with the numerical gradient, and Adam with scikit-learn's."""

import numpy as np
import pytest
from scipy.special import log_softmax
from sklearn.neural_network._stochastic_optimizers import AdamOptimizer

from course_lib.autograd import Adam, Tensor, cross_entropy
from course_lib.models import numerical_gradient

MATRIX = np.arange(1.0, 7).reshape(2, 3)
CAUSAL_OFFSETS = np.where(np.tri(3), 0, -np.inf)


def normalize_layer(x, gain, bias):
    centred = x - x.mean(axis=-1, keepdims=True)
    return centred / ((centred**2).mean(axis=-1, keepdims=True) + 1e-5) ** 0.5 * gain + bias


# These expressions are valid for NumPy arrays too, which give the expected values.
ARRAY_OPERATIONS = {
    "add": (lambda a, b: a + b, [(2, 3), (3,)]),
    "subtract": (lambda a, b: a - b, [(2, 1), (1, 3)]),
    "multiply": (lambda a, b: a * b, [(4, 1, 3), (2, 1)]),
    "multiply by a scalar": (lambda a, b: a * b, [(2, 3), ()]),
    "divide": (lambda a, b: a / b, [(2, 3), (2, 1)]),
    "scalars": (lambda a, b: -a * b + 2 / a - (1 - b), [(), ()]),
    "power": (lambda a: a**3 + a**-0.5 + a**0, [(3,)]),
    "array on the left": (lambda a: (MATRIX + a) * (MATRIX - a) + MATRIX * a + MATRIX / a, [(3,)]),
    "NumPy scalar on the left": (lambda a: np.sqrt(2) * a, [(3,)]),
    "matmul": (lambda a, b: a @ b, [(2, 3), (3, 4)]),
    "matmul with constants": (lambda a: MATRIX @ a @ MATRIX, [(3, 2)]),
    "batched matmul": (lambda a, b: a @ b, [(2, 1, 3, 4), (5, 4, 2)]),
    "batch times matrix": (lambda a, b: a @ b, [(2, 3, 4), (4, 2)]),
    "transpose": (lambda a: a.T, [(2, 3, 4)]),
    "swapaxes": (lambda a: a.swapaxes(0, -1).reshape(4, -1), [(2, 3, 4)]),
    "reshape": (lambda a: a.reshape((3, 2)), [(2, 3)]),
    "repeated rows": (lambda a: a[np.array([[0, 2], [2, -1]])], [(3, 2)]),
    "repeated elements": (lambda a: a[[0, 0, 1], [1, 1, 0]], [(2, 2)]),
    "slice": (lambda a: a[..., ::2, None], [(2, 3)]),
    "one element": (lambda a: a[1, 2], [(2, 3)]),
    "boolean index": (lambda a: a[MATRIX > 2], [(2, 3)]),
    "sum": (lambda a: a.sum() + a.sum(axis=1) + a.sum((0, -1), keepdims=True), [(3, 3, 3)]),
    "mean": (lambda a: a.mean() * a.mean(axis=0), [(2, 3)]),
    "reused tensor": (lambda a: (b := a * a) * (b + a) + b, [(3,)]),
    "layer normalisation": (normalize_layer, [(2, 3, 4), (4,), (4,)]),
}
TENSOR_OPERATIONS = {
    "exp": (lambda a: a.exp(), [(2, 3)]),
    "log": (lambda a: a.log(), [(2, 3)]),
    "sigmoid": (lambda a: a.sigmoid(), [(2, 3)]),
    "tanh": (lambda a: a.tanh(), [(2, 3)]),
    "relu": (lambda a: (a - 1.2).relu(), [(4, 3)]),
    "masked softmax": (lambda a: (a + CAUSAL_OFFSETS).softmax(), [(2, 3, 3)]),
    "cross-entropy": (lambda a: cross_entropy(a, [2, 0]), [(2, 3)]),
    "cross-entropy of one row": (lambda a: cross_entropy(a, 1), [(3,)]),
    "batched cross-entropy": (lambda a: cross_entropy(a, [[2, 0], [1, 1]]), [(2, 2, 3)]),
}


def create_arrays(shapes):
    rng = np.random.default_rng(0)
    return [rng.uniform(0.5, 2, size=shape) for shape in shapes]


@pytest.mark.parametrize("name", ARRAY_OPERATIONS)
def test_values_equal_numpy(name):
    operation, shapes = ARRAY_OPERATIONS[name]
    arrays = create_arrays(shapes)
    np.testing.assert_allclose(
        operation(*map(Tensor, arrays)).value, operation(*arrays), strict=True
    )


def test_activation_values():
    x = Tensor([-np.log(3), np.log(3)])
    np.testing.assert_allclose(x.exp().value, [1 / 3, 3])
    np.testing.assert_allclose(x.exp().log().value, x.value)
    np.testing.assert_allclose(x.sigmoid().value, [0.25, 0.75])
    np.testing.assert_allclose(x.tanh().value, [-0.8, 0.8])
    np.testing.assert_allclose(x.relu().value, [0, np.log(3)])
    np.testing.assert_allclose(x.softmax().value, [0.1, 0.9])


@pytest.mark.parametrize("name", ARRAY_OPERATIONS | TENSOR_OPERATIONS)
def test_gradients_equal_numerical_gradients(name):
    operation, shapes = (ARRAY_OPERATIONS | TENSOR_OPERATIONS)[name]
    tensors = [Tensor(array) for array in create_arrays(shapes)]
    output = operation(*tensors)
    weights = np.random.default_rng(1).normal(size=output.shape)
    (output * weights).sum().backward()
    for tensor in tensors:

        def compute_loss(value, varied=tensor):
            operands = [Tensor(value) if other is varied else other for other in tensors]
            return np.sum(operation(*operands).value * weights)

        assert tensor.gradient.shape == tensor.shape
        expected = numerical_gradient(compute_loss, tensor.value)
        np.testing.assert_allclose(tensor.gradient, expected, rtol=1e-6, atol=1e-7)


def test_cross_entropy_is_finite_for_large_logits():
    logits = np.array([[1000.0, -1000, 0], [1, 2, -np.inf]])
    expected = -log_softmax(logits, axis=1)[[0, 1], [1, 0]].mean()
    assert cross_entropy(Tensor(logits), [1, 0]).value == pytest.approx(expected)


def test_a_deep_graph_with_shared_nodes_needs_no_recursion():
    x = output = Tensor(1)
    for _ in range(3000):
        output = (output + output) * 0.5
    output.backward()
    assert x.gradient == 1


def test_backward_replaces_gradients_with_independent_arrays():
    a, b = Tensor([1, 2]), Tensor([3, 4])
    loss = (a + b).sum()
    loss.backward()
    loss.backward()
    a.gradient *= 5
    assert (a.gradient.tolist(), b.gradient.tolist()) == ([5, 5], [1, 1])


def test_adam_equals_scikit_learn_and_leaves_the_initial_array_unchanged():
    initial, expected = np.array([1.0, -2.0]), np.array([1.0, -2.0])
    parameter = Tensor(initial)
    optimizer = Adam([parameter, parameter], learning_rate=0.05)
    reference = AdamOptimizer([expected], learning_rate_init=0.05, epsilon=1e-12)
    for _ in range(30):
        (parameter**4).sum().backward()
        optimizer.step()
        reference.update_params([expected], [4 * expected**3])
    np.testing.assert_allclose(parameter.value, expected, atol=1e-7)
    assert initial.tolist() == [1, -2]


def test_adam_does_not_reuse_a_gradient():
    parameter = Tensor(1)
    optimizer = Adam([parameter])
    (parameter * 2).backward()
    optimizer.step()
    with pytest.raises(ValueError, match=r"parameters\[0\] has no gradient"):
        optimizer.step()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda x: x.backward(), r"needs a scalar, but shape=\(2, 3\)"),
        (lambda x: x @ x, r"got \(2, 3\) and \(2, 3\)"),
        (lambda x: x @ np.ones(3), "Reshape a vector"),
        (lambda x: x**x, "exponent must be a number"),
        (lambda x: np.concatenate([x, x]), "tensor.value"),
        (lambda x: Tensor(x), "tensor.value"),
        (lambda x: cross_entropy(x, np.eye(2, 3)), "one class index for each row"),
        (lambda x: cross_entropy(x, [0, 3]), "from 0 to 2"),
        (lambda x: cross_entropy(x, [0, -1]), "from 0 to 2"),
        (lambda x: cross_entropy(x, [0.0, 1.0]), "integer class indices"),
        (lambda x: Adam({"weight": x}), r"\.values\(\)"),
        (lambda x: Adam([x], learning_rate=-1), "learning_rate=-1"),
    ],
)
def test_invalid_input_names_the_cause(call, message):
    with pytest.raises((TypeError, ValueError), match=message):
        call(Tensor(MATRIX))
