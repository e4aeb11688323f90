"""Support vector machines, and the kernels that fit them."""
