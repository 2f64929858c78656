"""A one-sided lower confidence bound on a proportion."""

import math

# From the initial estimate, more steps gain less than the bound on the tail loses.
_NEWTON_STEP_COUNT = 2
# Keeps Newton's method away from the mode of the distribution, where the slope is 0.
_MIN_LOG_DEFICIT = 1.0
# Where the bound is exact, rounding must not take it above the Clopper-Pearson bound.
_ROUNDING_FACTOR = 1 - 1e-12
# From this many successes for each unit of the level's logarithm, the closed form is within 1% of the exact bound.
_MIN_CLOSED_FORM_SUCCESSES = 64
# The closed form holds for levels up to 0.05, and takes any higher level as that one.
_MAX_LOG_LEVEL = -3.0


def compute_proportion_bound(successes: int, trials: int, log_level: float) -> float:
    """Return a proportion p at which this many `successes` or more have at most the probability exp(`log_level`).

    The Clopper-Pearson bound is the largest such p.
    """
    if successes == trials:
        return math.exp(log_level / successes) * _ROUNDING_FACTOR
    if successes >= -_MIN_CLOSED_FORM_SUCCESSES * log_level:
        return _solve_in_closed_form(successes, trials, log_level)
    return _solve_by_newton(successes, trials, log_level)


def _solve_in_closed_form(successes: float, trials: float, log_level: float) -> float:
    """The binomial tail is at most a normal tail, whose z² / 2 is a divergence (Zubkov & Serov 2013).

    A rational lower bound on that divergence makes the equation quadratic.
    """
    exponent = -min(log_level, _MAX_LOG_LEVEL)
    divergence = exponent - 0.5 * math.log(math.tau * exponent)
    successes -= 1
    failures = trials - successes
    quadratic = 4.5 * trials + 4 * divergence
    linear = 3 * divergence * (successes - failures)
    constant = 9 * divergence * successes * failures
    shortfall = (linear + math.sqrt(linear * linear + quadratic * constant)) / quadratic
    return (successes - shortfall) / trials


def _solve_by_newton(successes: int, trials: int, log_level: float) -> float:
    """The binomial tail is at most its first term, by Stirling's formula, times a geometric series.

    The logarithm of that term is concave in log p, so no step of Newton's method ends above the root.
    """
    failures = trials - successes
    log_rate = math.log(successes / trials)
    failure_rate = failures / trials
    peak_likelihood = successes * log_rate + failures * math.log(failure_rate)
    # How far the log-likelihood must lie below its peak, for the first term to equal the level.
    deficit = -log_level - 0.5 * math.log(math.tau * successes * failure_rate)

    def step_to_deficit(log_bound: float, target_deficit: float) -> float:
        complement = -math.expm1(log_bound)
        excess = successes * log_bound + failures * math.log(complement) - peak_likelihood + target_deficit
        return log_bound - excess / (trials - failures / complement)

    initial_deficit = max(deficit, _MIN_LOG_DEFICIT)
    scaled_deficit = initial_deficit / successes
    log_bound = log_rate - scaled_deficit - math.sqrt(2 * scaled_deficit * failure_rate)
    for _ in range(_NEWTON_STEP_COUNT):
        log_bound = step_to_deficit(log_bound, initial_deficit)
    # The ratio of consecutive terms rises with p, so this one holds for every lower p.
    term_ratio = failures * math.exp(log_bound) / ((successes + 1) * -math.expm1(log_bound))
    log_bound = min(log_bound, step_to_deficit(log_bound, deficit - math.log(1 - term_ratio)))
    return math.exp(log_bound) * _ROUNDING_FACTOR
