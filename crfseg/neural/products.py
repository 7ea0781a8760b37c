"""Multiplying many small batches by one matrix."""

from collections.abc import Callable

import numpy as np

from ..plumbing.arrays import Array
from ..plumbing.threads import has_small_kernels

# Up to this many multiplications, OpenBLAS's small kernels read a matrix where it lies. A larger
# product first copies it, which takes a fifth of the time when there are only a few dozen rows.
_SMALL_PRODUCT = 1_000_000
_BLOCK_WIDTHS = (64, 32, 16)


def multiplier(matrix: Array, rows: int) -> Callable[[Array, Array], object]:
    """Return the function that writes `x @ matrix` into `out`, for an x with this many rows."""
    *stack, depth, width = matrix.shape
    fitting = [w for w in _BLOCK_WIDTHS if width % w == 0 and rows * depth * w <= _SMALL_PRODUCT]
    if rows * depth * width <= _SMALL_PRODUCT or not fitting or not has_small_kernels():
        matrix = np.ascontiguousarray(matrix)
        return lambda x, out: np.matmul(x, matrix, out)

    def in_blocks(values: Array) -> Array:
        return values.reshape(*stack, -1, width // fitting[0], fitting[0]).swapaxes(-2, -3)

    blocks = in_blocks(matrix).copy()
    return lambda x, out: np.matmul(x[..., None, :, :], blocks, in_blocks(out))
