"""Logistic regression, and the kernels that fit it."""
