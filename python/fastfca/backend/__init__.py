"""Calling kernels: backend selection, per-call resources, progress, and array operations that use a kernel."""
