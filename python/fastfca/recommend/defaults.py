"""Defaults that the command line shows in `--help`, for which it must not import NumPy."""

#: The fewest other users whose range of ratings `explain` shows. The ratings of fewer could be told apart.
DEFAULT_MIN_SUPPORT = 5
