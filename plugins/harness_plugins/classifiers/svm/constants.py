"""What the SVMs' components and their kernels must agree on."""

LINEAR, BY_VARIANCE = 0.0, -1.0
"""Values of gamma that stand for the linear kernel, and for scikit-learn's "scale"."""
GRAM_ROWS = 8000
"""With more training rows, the whole Gram matrix is too large to hold."""
