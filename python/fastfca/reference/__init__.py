"""The pure-Python backend: a readable statement of each method, and a baseline for testing and timing the Rust core.

- `algorithms` has the papers' steps on dicts, sets and lists. Start there to learn a method.
- `kernels` adapts them to the array interface of `fastfca._core`.
"""
