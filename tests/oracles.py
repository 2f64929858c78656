"""Brute force, straight from the definitions and in exact fractions. It shares no code with either backend."""

from collections import Counter
from fractions import Fraction
from itertools import combinations
from typing import NamedTuple


def to_fraction(value):
    """Convert a number by its decimal form, so that 0.1 is exactly 1/10."""
    return Fraction(str(value))


def compute_mean(values):
    values = list(values)
    return sum(values) / Fraction(len(values))


def build_profiles(rows):
    """Convert (user, item, rating) tuples to {user: {item: exact rating}}."""
    profiles = {}
    for user, item, rating in rows:
        profiles.setdefault(user, {})[item] = to_fraction(rating)
    return profiles


def is_in_interval(value, interval):
    low, high = interval
    return to_fraction(low) <= value <= to_fraction(high)


def compute_raps_scores(profiles, target_user, like):
    """Return {item: vote count} for the items that `target_user` has not rated."""

    def is_liked(profile, item):
        return item in profile and is_in_interval(profile[item], like)

    target_profile = profiles[target_user]
    other_profiles = [profile for user, profile in profiles.items() if user != target_user]
    liked_items = [item for item in target_profile if is_liked(target_profile, item)]
    scores = Counter()
    for liked_item in liked_items:
        likers = [profile for profile in other_profiles if is_liked(profile, liked_item)]
        candidates = set().union(*likers) - target_profile.keys()
        for candidate in candidates:
            if all(is_liked(profile, candidate) for profile in likers if candidate in profile):
                scores[candidate] += 1
    return dict(scores)


def _compute_polarity(profile, item):
    """Return 1, -1 or 0 for a rating above, below or equal to the mean of `profile`."""
    mean_rating = compute_mean(profile.values())
    if profile[item] > mean_rating:
        return 1
    if profile[item] < mean_rating:
        return -1
    return 0


def _has_polarity(profile, items, polarity):
    return polarity != 0 and all(_compute_polarity(profile, item) == polarity for item in items)


def predict_slope_one(profiles, target_user, target_item, scheme):
    """Return the unclipped prediction, or None if no co-rater supports one."""
    target_profile = {item: rating for item, rating in profiles[target_user].items() if item != target_item}
    raters = [profile for user, profile in profiles.items() if user != target_user and target_item in profile]
    terms = []
    for item, rating in target_profile.items():
        co_raters = [profile for profile in raters if item in profile]
        if scheme == "bipolar":
            polarity = _compute_polarity(target_profile, item)
            co_raters = [profile for profile in co_raters if _has_polarity(profile, (item, target_item), polarity)]
        if not co_raters:
            continue
        deviation = compute_mean(profile[target_item] - profile[item] for profile in co_raters)
        weight = 1 if scheme == "basic" else len(co_raters)
        terms += [deviation + rating] * weight
    return compute_mean(terms) if terms else None


def list_subsets(items, min_size=1):
    """Return the subsets as sorted tuples, in order of size."""
    items = sorted(items)
    subsets = []
    for size in range(min_size, len(items) + 1):
        subsets.extend(combinations(items, size))
    return subsets


def count_itemsets(baskets):
    """Return {itemset: basket count} for every non-empty itemset that occurs."""
    counts = Counter()
    for basket in baskets:
        counts.update(list_subsets(set(basket)))
    return dict(counts)


def mine_frequent_itemsets(baskets, min_count, kind, max_length=None):
    """Return {itemset: basket count}. `max_length` filters the result, and does not change which sets are closed."""
    frequent_counts = {itemset: count for itemset, count in count_itemsets(baskets).items() if count >= min_count}
    result = {}
    for itemset, count in frequent_counts.items():
        superset_counts = [frequent_counts[other] for other in frequent_counts if set(itemset) < set(other)]
        if kind == "closed" and count in superset_counts:
            continue
        if kind == "maximal" and superset_counts:
            continue
        if max_length is None or len(itemset) <= max_length:
            result[itemset] = count
    return result


def list_rules(itemset):
    """Return every partition of `itemset` into a non-empty (antecedent, consequent)."""
    rules = []
    for antecedent in list_subsets(itemset):
        consequent = tuple(item for item in itemset if item not in antecedent)
        if consequent:
            rules.append((antecedent, consequent))
    return rules


class AdaptiveRule(NamedTuple):
    antecedent: tuple
    consequent: tuple
    count: int
    utility_lift: Fraction
    utility_confidence: Fraction


def mine_adaptive_rules(baskets, item_utilities, max_itemsets=None):
    """Return the rules and the threshold, or None if a tie at `max_itemsets` leaves no itemset."""
    counts = count_itemsets(baskets)
    utilities = {}
    for itemset, count in counts.items():
        support = Fraction(count, len(baskets))
        utilities[itemset] = support * compute_mean(to_fraction(item_utilities[item]) for item in itemset)
    singleton_utilities = [utility for itemset, utility in utilities.items() if len(itemset) == 1]
    threshold = compute_mean(singleton_utilities) / len(baskets)

    min_subset_utilities = {}
    for itemset in utilities:
        min_subset_utility = min(utilities[subset] for subset in list_subsets(itemset))
        if len(itemset) > 1 and min_subset_utility >= threshold and min_subset_utility > 0:
            min_subset_utilities[itemset] = min_subset_utility
    itemsets = list(min_subset_utilities)

    if max_itemsets is not None and len(itemsets) > max_itemsets:
        cutoff = sorted(min_subset_utilities.values(), reverse=True)[max_itemsets]
        itemsets = [itemset for itemset in itemsets if min_subset_utilities[itemset] > cutoff]
        if not itemsets:
            return None
        threshold = min(min_subset_utilities[itemset] for itemset in itemsets)

    rules = []
    for itemset in itemsets:
        for antecedent, consequent in list_rules(itemset):
            confidence = utilities[itemset] / utilities[antecedent]
            lift = confidence / utilities[consequent]
            rules.append(AdaptiveRule(antecedent, consequent, counts[itemset], lift, confidence))
    return rules, threshold
