"""The sandbox in numba. Each module has a twin in kernels/sandbox that gives the same bytes."""
