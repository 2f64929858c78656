"""Weighted RAPS on dense NumPy arrays, as docs/methods.md defines it. It shares no code with the package.

Each regression is solved on its own. The limits on rows and histories are left out, so the data must be small.
"""

from itertools import permutations

import numpy as np


def compute_scores(ratings, times, counts, scale, like, head_size, params):
    """Return users × items scores, seen items included. `ratings` is NaN where unrated; the other two may be None."""
    is_rated = ~np.isnan(ratings)
    degrees = is_rated.sum(axis=0)
    distances = np.maximum(like[0] - ratings, ratings - like[1]) / (scale[1] - scale[0] or 1)
    is_like = distances <= 0
    middle = np.mean(scale)
    is_dislike = ~is_like & ((ratings - middle) * (np.mean(like) - middle) < 0)
    is_evidence = is_rated & ~is_dislike
    preferences = np.where(is_like, 1, np.where(is_evidence, 0.35 - 0.3 * distances, 0))

    strengths = np.ones(ratings.shape)
    if counts is not None:
        counts = np.where(is_rated, counts, np.nan)
        geometric_means = np.exp(np.nanmean(np.log(np.maximum(counts, 0.1)), axis=1, keepdims=True))
        strengths = np.nan_to_num(np.cbrt(np.maximum(counts, 0.1) / geometric_means).clip(0.1, 10))
    confidences = np.nan_to_num(np.sqrt(strengths) * np.where(is_like, 1, 0.6 - 0.3 * distances))
    evidence = confidences * is_evidence

    like_rates = smooth_rates(is_like.sum(axis=0), np.where(is_like, 1, np.minimum(confidences, 1)).sum(axis=0))
    factors = like_rates**0.3
    long_inputs = preferences * strengths
    sequence_votes = 0
    if times is not None:
        ages = compute_ages(times, is_rated)
        short_inputs = long_inputs * scale_to_newest((2 / (2 + ages)) ** 2)
        half_life = params["half_life"]
        long_inputs = long_inputs * scale_to_newest(0.05 + 0.95 * half_life / (half_life + ages))
        transitions = sum_transitions(evidence, ages) * degrees[:, None] ** -0.5 * degrees**-0.3
        sequence_votes = params["sequence_weight"] * short_inputs @ normalize(transitions, degrees)
        factors = factors * compute_trends(times, is_rated) ** params["trend_exponent"]

    regression = solve_regressions(evidence, degrees, head_size, params)
    relative_degrees = degrees / np.average(degrees, weights=degrees)
    votes = long_inputs @ normalize(regression, degrees) + sequence_votes
    scores = factors * relative_degrees ** -params["popularity_discount"] * votes
    if counts is not None:
        repeat_rates = smooth_rates((counts > 1).sum(axis=0), degrees)
        scores += 10 * params["repeat_weight"] * factors * repeat_rates * long_inputs**3
    return scores


def smooth_rates(numerators, denominators):
    return (numerators + 5 * numerators.sum() / denominators.sum()) / (denominators + 5)


def compute_ages(times, is_rated):
    ages = np.full(times.shape, np.nan)
    for user, item in zip(*np.nonzero(is_rated), strict=True):
        user_times = times[user, is_rated[user]]
        ages[user, item] = (user_times > times[user, item]).sum() + ((user_times == times[user, item]).sum() - 1) / 2
    return ages


def scale_to_newest(recency):
    return np.nan_to_num(recency / np.nanmax(recency, axis=1, keepdims=True))


def compute_trends(times, is_rated):
    sorted_times = np.sort(times[is_rated])
    recent_counts = (is_rated & (times >= sorted_times[int(0.9 * (len(sorted_times) - 1))])).sum(axis=0)
    degrees = is_rated.sum(axis=0)
    mean = recent_counts.sum() / degrees.sum()
    chi_square = ((recent_counts - mean * degrees) ** 2 / (degrees * mean * (1 - mean))).sum()
    rho = np.clip((chi_square - len(degrees)) / (degrees.sum() - len(degrees)), 0, 1 / 6)
    return 1 + rho * (recent_counts / mean - degrees) / (1 + rho * (degrees - 1))


def sum_transitions(evidence, ages):
    sums = np.zeros((evidence.shape[1],) * 2)
    for x, user_ages in zip(evidence, ages, strict=True):
        for i, j in permutations(np.flatnonzero(x), 2):
            gap = abs(user_ages[i] - user_ages[j])
            weight = 1 if user_ages[j] < user_ages[i] else 0.15
            if gap == 0:
                gap = ((user_ages[x > 0] == user_ages[i]).sum() + 1) / 3
                weight = 0.575
            if gap <= 20:
                sums[i, j] += x[i] * x[j] * weight / gap
    return sums


def solve_regressions(evidence, degrees, head_size, params):
    lengths = np.maximum((evidence > 0).sum(axis=1, keepdims=True), 1)
    gram = evidence.T @ (evidence / lengths ** params["length_discount"])
    diagonal = gram.diagonal()
    ridge = 2.5 * params["penalty"] * np.sqrt((diagonal**2).sum() / len(evidence)) + 0.4 * diagonal
    head = [item for item in np.argsort(-degrees, kind="stable") if diagonal[item] > 0][:head_size]
    weights = np.zeros(gram.shape)
    for i, j in permutations(range(len(gram)), 2):
        if gram[i, j] > 0:
            inputs = [i, *(item for item in head if item not in (i, j))]
            weights[i, j] = np.linalg.solve(gram[np.ix_(inputs, inputs)] + np.diag(ridge[inputs]), gram[inputs, j])[0]
    return weights


def normalize(weights, degrees):
    norms = np.linalg.norm(weights, axis=1)
    return weights / np.average(norms[norms > 0], weights=degrees[norms > 0])
