"""Reverse-mode automatic differentiation of NumPy arrays, and the Adam optimiser (lesson 40)."""

from collections.abc import Callable, Iterable
from graphlib import TopologicalSorter
from typing import Any, NoReturn

import numpy as np
from numpy.typing import ArrayLike

from course_lib.models import sigmoid, softmax

__all__ = ["Adam", "Tensor", "cross_entropy"]

type Operand = Tensor | ArrayLike
# Maps the gradient at an operation's output to the gradient at one of its inputs.
type BackwardRule = Callable[[np.ndarray], np.ndarray]


class Tensor:
    """A float64 array, `value`, that records its operation's inputs and their backward rules.

    An operand that is a number or a NumPy array is a constant, and gets no gradient.
    """

    __array_ufunc__ = None  # NumPy then delegates `array + tensor` to `__radd__`

    def __init__(self, value: ArrayLike, *inputs: tuple[Operand, BackwardRule]) -> None:
        self.value = np.asarray(value, dtype=float)
        self.inputs = [(source, rule) for source, rule in inputs if isinstance(source, Tensor)]
        self.gradient: np.ndarray | None = None

    @property
    def shape(self) -> tuple[int, ...]:
        return self.value.shape

    def __repr__(self) -> str:
        return f"Tensor({np.array2string(self.value, separator=', ', prefix='Tensor(')})"

    def __array__(self, *args: Any, **kwargs: Any) -> NoReturn:
        raise TypeError("Converting a Tensor to an array loses its gradient. Pass `tensor.value`.")

    def backward(self) -> None:
        """Replace `gradient` in every tensor that this scalar was computed from."""
        if self.value.size != 1:
            raise ValueError(
                f"backward() needs a scalar, but shape={self.shape}. Call .sum() or .mean() first."
            )
        gradients = {self: np.ones(self.shape)}
        for tensor in reversed(sort_graph(self)):
            gradient = gradients.pop(tensor)
            # Rules may return views, and a user may modify a parameter's gradient in place.
            tensor.gradient = gradient if tensor.inputs else np.array(gradient)
            for source, rule in tensor.inputs:
                term = sum_to_shape(rule(gradient), source.shape)
                gradients[source] = gradients[source] + term if source in gradients else term

    def __add__(self, other: Operand) -> Tensor:
        return Tensor(self.value + get_value(other), (self, lambda g: g), (other, lambda g: g))

    def __mul__(self, other: Operand) -> Tensor:
        a, b = self.value, get_value(other)
        return Tensor(a * b, (self, lambda g: g * b), (other, lambda g: g * a))

    __radd__, __rmul__ = __add__, __mul__

    def __neg__(self) -> Tensor:
        return self * -1

    def __sub__(self, other: Operand) -> Tensor:
        return Tensor(self.value - get_value(other), (self, lambda g: g), (other, lambda g: -g))

    def __rsub__(self, other: Operand) -> Tensor:
        return -self + other

    def __truediv__(self, other: Operand) -> Tensor:
        a, b = self.value, get_value(other)
        return Tensor(a / b, (self, lambda g: g / b), (other, lambda g: -g * a / b**2))

    def __rtruediv__(self, other: Operand) -> Tensor:
        return self**-1 * other

    def __pow__(self, exponent: float) -> Tensor:
        if isinstance(exponent, Tensor):
            raise TypeError("exponent must be a number. For a Tensor, use (b * a.log()).exp().")
        a = self.value
        lowered = np.where(exponent == 0, 0, exponent - 1)  # avoids 0 * 0**-1 for exponent=0
        return Tensor(a**exponent, (self, lambda g: g * exponent * a**lowered))

    def __matmul__(self, other: Operand) -> Tensor:
        return multiply_matrices(self, other)

    def __rmatmul__(self, other: Operand) -> Tensor:
        return multiply_matrices(other, self)

    def __getitem__(self, index: Any) -> Tensor:
        shape, size = self.shape, self.value.size
        flat_indices = np.arange(size).reshape(shape)[index].ravel()
        # bincount adds the gradients of a repeated index; an assignment would keep only the last.
        return Tensor(
            self.value[index],
            (self, lambda g: np.bincount(flat_indices, g.ravel(), size).reshape(shape)),
        )

    def reshape(self, *shape: Any) -> Tensor:
        return Tensor(self.value.reshape(*shape), (self, lambda g: g.reshape(self.shape)))

    def swapaxes(self, first: int, second: int) -> Tensor:
        swapped = self.value.swapaxes(first, second)
        return Tensor(swapped, (self, lambda g: g.swapaxes(first, second)))

    @property
    def T(self) -> Tensor:
        return Tensor(self.value.T, (self, lambda g: g.T))

    def sum(self, axis: int | tuple[int, ...] | None = None, keepdims: bool = False) -> Tensor:
        total = self.value.sum(axis, keepdims=True)
        return Tensor(
            total if keepdims else total.squeeze(axis),
            (self, lambda g: np.broadcast_to(g.reshape(total.shape), self.shape)),
        )

    def mean(self, axis: int | tuple[int, ...] | None = None, keepdims: bool = False) -> Tensor:
        total = self.sum(axis, keepdims)
        return total * (total.value.size / self.value.size)

    def exp(self) -> Tensor:
        output = np.exp(self.value)
        return Tensor(output, (self, lambda g: g * output))

    def log(self) -> Tensor:
        a = self.value
        return Tensor(np.log(a), (self, lambda g: g / a))

    def sigmoid(self) -> Tensor:
        output = sigmoid(self.value)
        return Tensor(output, (self, lambda g: g * output * (1 - output)))

    def tanh(self) -> Tensor:
        output = np.tanh(self.value)
        return Tensor(output, (self, lambda g: g * (1 - output**2)))

    def relu(self) -> Tensor:
        output = np.maximum(self.value, 0)
        return Tensor(output, (self, lambda g: g * (output > 0)))

    def softmax(self) -> Tensor:
        """Softmax over the last axis. A score of -inf gets the probability 0."""
        p = softmax(self.value)
        return Tensor(p, (self, lambda g: p * (g - (g * p).sum(-1, keepdims=True))))


def get_value(operand: Operand) -> np.ndarray:
    return operand.value if isinstance(operand, Tensor) else np.asarray(operand, dtype=float)


def sort_graph(output: Tensor) -> list[Tensor]:
    """List `output` and the tensors that it depends on, each after all of its inputs."""
    graph: dict[Tensor, list[Tensor]] = {}
    stack = [output]
    while stack:
        tensor = stack.pop()
        if tensor not in graph:
            graph[tensor] = [source for source, _ in tensor.inputs]
            stack += graph[tensor]
    return list(TopologicalSorter(graph).static_order())


def sum_to_shape(gradient: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """Sum `gradient` over the axes that broadcasting added to `shape` or repeated."""
    if gradient.shape == shape:
        return gradient
    gradient = gradient.sum(tuple(range(gradient.ndim - len(shape))))
    return gradient.sum(tuple(np.flatnonzero(np.equal(shape, 1))), keepdims=True)


def multiply_matrices(left: Operand, right: Operand) -> Tensor:
    a, b = get_value(left), get_value(right)
    if min(a.ndim, b.ndim) < 2 or a.shape[-1] != b.shape[-2]:
        raise ValueError(
            f"@ needs shapes (..., n, k) and (..., k, m), but got {a.shape} and {b.shape}. "
            "Reshape a vector to one row or one column."
        )
    return Tensor(a @ b, (left, lambda g: g @ b.mT), (right, lambda g: a.mT @ g))


def cross_entropy(logits: Tensor, labels: ArrayLike) -> Tensor:
    """The mean of -ln softmax(logits)[label]. The last axis of `logits` is the class."""
    scores, labels = get_value(logits), np.asarray(labels)
    if scores.ndim == 0 or labels.shape != scores.shape[:-1] or labels.size == 0:
        raise ValueError(
            f"labels has shape {labels.shape} and logits has shape {scores.shape}. "
            "Pass at least one row of logits, and one class index for each row."
        )
    class_count = scores.shape[-1]
    if labels.dtype.kind not in "iu" or labels.min() < 0 or labels.max() >= class_count:
        raise ValueError(f"labels must be integer class indices from 0 to {class_count - 1}.")
    label_index = (*np.indices(labels.shape), labels)
    shifted = scores - scores.max(-1, keepdims=True)  # prevents overflow in exp
    errors = np.exp(shifted)
    totals = errors.sum(-1, keepdims=True)
    errors /= totals
    errors[label_index] -= 1  # probabilities minus one-hot labels
    loss = np.log(totals).mean() - shifted[label_index].mean()
    return Tensor(loss, (logits, lambda g: errors * (g / labels.size)))


class Adam:
    """Adam (Kingma and Ba, 2015), with decay rates 0.9 and 0.999 and epsilon 1e-8."""

    def __init__(self, parameters: Iterable[Tensor], learning_rate: float = 0.001) -> None:
        self.parameters = list(dict.fromkeys(parameters))  # a shared tensor is updated once
        if not self.parameters or not all(isinstance(p, Tensor) for p in self.parameters):
            raise TypeError("parameters must hold Tensors. For a dictionary, pass its .values().")
        if not 0 < learning_rate < np.inf:
            raise ValueError(f"learning_rate={learning_rate} must be positive and finite.")
        self.learning_rate = learning_rate
        self.step_count = 0
        self.means = [np.zeros(p.shape) for p in self.parameters]
        self.mean_squares = [np.zeros(p.shape) for p in self.parameters]

    def step(self) -> None:
        """Update every parameter from its gradient, then set that gradient to None."""
        gradients = [p.gradient for p in self.parameters if p.gradient is not None]
        if len(gradients) < len(self.parameters):
            index = [p.gradient is None for p in self.parameters].index(True)
            raise ValueError(
                f"parameters[{index}] has no gradient. Before each step(), call backward() "
                "on a loss that depends on every parameter."
            )
        self.step_count += 1
        for p, g, mean, square in zip(self.parameters, gradients, self.means, self.mean_squares):
            mean += 0.1 * (g - mean)
            square += 0.001 * (g**2 - square)
            root = np.sqrt(square / (1 - 0.999**self.step_count)) + 1e-8
            p.value = p.value - self.learning_rate / (1 - 0.9**self.step_count) * mean / root
            p.gradient = None
