"""The layers without recurrence. Each returns its output and its backward function."""

from collections.abc import Callable

import numpy as np

from ..plumbing.arrays import Array

# From the output's gradient to those of the input, the weights and the bias.
type Backward = Callable[[Array], tuple[Array, Array, Array]]
_LEAST_SQUARE = 1e-4  # padding has states of exactly 0


def affine(x: Array, weights: Array, bias: Array) -> tuple[Array, Backward]:
    """(..., features) to (..., outputs)."""
    flat = x.reshape(-1, x.shape[-1])
    y = flat @ weights
    y += bias

    def backward(d_y: Array) -> tuple[Array, Array, Array]:
        d_y = d_y.reshape(y.shape)
        return (d_y @ weights.T).reshape(x.shape), flat.T @ d_y, _column_sums(d_y)

    return y.reshape(*x.shape[:-1], -1), backward


def gap_layer(x: Array, weights: Array, bias: Array) -> tuple[Array, Backward]:
    """An affine map of the states before and after each gap.

    `x` is (steps, rows, features) and `weights` (2, features, outputs).
    """
    rows, flat = x.shape[1], x.reshape(-1, x.shape[2])
    y, affine_backward = affine(flat, weights[0], bias)
    y[:-rows] += flat[rows:] @ weights[1]

    def backward(d_y: Array) -> tuple[Array, Array, Array]:
        d_y = d_y.reshape(y.shape)
        d_x, d_before, d_bias = affine_backward(d_y)
        d_x[rows:] += d_y[:-rows] @ weights[1].T
        return d_x.reshape(x.shape), np.stack([d_before, flat[rows:].T @ d_y[:-rows]]), d_bias

    return y.reshape(*x.shape[:2], -1), backward


def rms_norm(x: Array) -> tuple[Array, Callable[[Array], Array]]:
    """Scale each vector along the last axis to a root mean square of 1."""
    scales = (np.vecdot(x, x, keepdims=True) / x.shape[-1] + _LEAST_SQUARE) ** -0.5
    y = x * scales
    return y, lambda d_y: (d_y - y * np.vecdot(d_y, y, keepdims=True) / x.shape[-1]) * scales


def relu(x: Array) -> Callable[[Array], Array]:
    """Zero what is negative in place, and return the function that does so to a gradient."""
    np.maximum(x, 0, out=x)
    return lambda d_x: np.multiply(d_x, x > 0, out=d_x)


def dropout(x: Array, rate: float, rng: np.random.Generator | None) -> Callable[[Array], Array]:
    """Zero a share of `x` in place, and return the function that does the same to a gradient."""
    if not rate or rng is None:
        return lambda d_x: d_x
    # A random byte a value is several times cheaper than a random float.
    noise = rng.bit_generator.random_raw(x.size // 8 + 1).view(np.uint8)[: x.size]
    cut = min(round(rate * 256), 255)
    mask = (noise >= cut).reshape(x.shape).astype(x.dtype)
    mask *= 256 / (256 - cut)
    x *= mask
    return lambda d_x: np.multiply(d_x, mask, out=d_x)


def _column_sums(values: Array) -> Array:
    return np.ones(len(values), values.dtype) @ values
