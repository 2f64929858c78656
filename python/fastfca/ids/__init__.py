"""The caller's ids, and the dense indices that represent them in the kernels."""
