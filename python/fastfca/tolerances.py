"""The floating-point tolerances that more than one package needs. docs/methods.md states them for users."""

#: Utilities that differ by at most this fraction are equal. It is far above the error of summing in another order,
#: and far below a real difference in price.
RELATIVE_TOLERANCE = 1e-9

#: A threshold is multiplied by this, so that a fraction that misses it only by rounding, as 0.1 + 0.2 does, meets it.
THRESHOLD_ROUNDING_FACTOR = 1 - 1e-12
