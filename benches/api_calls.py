"""The public calls that bench_api.py times, by title."""

import pickle
from collections.abc import Callable
from typing import Any

import matplotlib.figure  # noqa: F401 (imported here, so that no call's duration includes the import)
import numpy as np
import polars as pl

import fastfca as ff
import fastfca.mlxtend
from benches.api_inputs import REPEATED_CALL_COUNT, XLSX_RULE_COUNT, ApiInputs
from benches.harness import MODEL_NAMES

type Call = Callable[[ApiInputs], Any]


def _save_and_load(saveable: Any, path: str) -> Any:
    saveable.save(path)
    return ff.load(path)


def _build_model_calls(name: str) -> dict[str, Call]:
    """Return the calls that every recommender supports, for the class `name`."""

    def explain_many_pairs(inputs: ApiInputs) -> pl.DataFrame:
        return inputs.models[name].explain(inputs.pair_users[::30], inputs.pair_items[::30])

    def copy_and_partial_fit(inputs: ApiInputs) -> Any:
        model = pickle.loads(pickle.dumps(inputs.models[name]))
        return model.partial_fit(inputs.rating_tuples[:100])

    return {
        f"{name}: fit and recommend": lambda inputs: getattr(ff, name)().fit(inputs.ratings).recommend(),
        f"{name}: the same, continuous ratings": lambda inputs: (
            getattr(ff, name)().fit(inputs.continuous_ratings).recommend()
        ),
        f"{name}: recommend, 100 calls": lambda inputs: [inputs.models[name].recommend(user) for user in inputs.users],
        f"{name}: recommend_for, 100 calls": lambda inputs: [
            inputs.models[name].recommend_for(inputs.new_user_ratings) for _ in inputs.users
        ],
        f"{name}: explain, 100 calls": lambda inputs: [
            inputs.models[name].explain(user, "item-9") for user in inputs.users
        ],
        f"{name}: explain many pairs": explain_many_pairs,
        f"{name}: score_pairs": lambda inputs: inputs.models[name].score_pairs(inputs.pair_users, inputs.pair_items),
        f"{name}: find_similar_items": lambda inputs: inputs.models[name].find_similar_items(),
        f"{name}: explain_for and format_reasons, 100 calls": lambda inputs: [
            ff.format_reasons(inputs.models[name].explain_for(inputs.new_user_ratings, "item-9")) for _ in inputs.users
        ],
        f"{name}: save without users": lambda inputs: inputs.models[name].save(inputs.get_path("model"), users=False),
        f"{name}: save and load": lambda inputs: _save_and_load(inputs.models[name], inputs.get_path("model")),
        f"{name}: pickle, then partial_fit": copy_and_partial_fit,
    }


def _describe_then_compute_extent(inputs: ApiInputs) -> Any:
    objects = np.arange(len(inputs.numeric_table) // 2)
    return inputs.patterns.extent(inputs.patterns.describe(objects))


def _navigate_lattice(inputs: ApiInputs) -> list[Any]:
    lattice = inputs.lattice
    return [
        (lattice.meet(concept, 1), lattice.join(concept, 1), lattice.upper_neighbours(concept))
        for concept in range(REPEATED_CALL_COUNT)
    ]


def _draw_lattice(inputs: ApiInputs) -> tuple[str, str]:
    # A high minimum count keeps the lattice small enough to draw.
    lattice = inputs.context.lattice(len(inputs.baskets) // 12)
    return lattice.to_svg(), lattice.to_dot()


RATING_CALLS: dict[str, Call] = {
    "read_ratings": lambda inputs: ff.read_ratings(inputs.get_path("ratings.csv")),
    "Ratings from polars": lambda inputs: ff.Ratings(inputs.rating_frame),
    "Ratings from pandas": lambda inputs: ff.Ratings(inputs.pandas_rating_frame),
    "Ratings from tuples": lambda inputs: ff.Ratings(inputs.rating_tuples),
    "Ratings.frame": lambda inputs: inputs.ratings.frame,
    **{title: call for name in MODEL_NAMES for title, call in _build_model_calls(name).items()},
    "SlopeOne: bipolar, fit and recommend": lambda inputs: ff.SlopeOne("bipolar").fit(inputs.ratings).recommend(),
    "SlopeOne: predict": lambda inputs: inputs.models["SlopeOne"].predict(inputs.pair_users, inputs.pair_items),
    "SlopeOne: predict, 100 calls": lambda inputs: [
        inputs.models["SlopeOne"].predict(user, "item-9") for user in inputs.users
    ],
    "SlopeOne: deviation, 100 calls": lambda inputs: [
        inputs.models["SlopeOne"].deviation("item-9", "item-8") for _ in inputs.users
    ],
    "split": lambda inputs: ff.split(inputs.ratings),
    "split by a cut in time": lambda inputs: ff.split(inputs.ratings, by="cut"),
    "split off each user's last rating": lambda inputs: ff.split(inputs.ratings, last=1),
    "folds": lambda inputs: ff.folds(inputs.ratings),
    "evaluate RAPS": lambda inputs: ff.evaluate(ff.RAPS(), inputs.split),
    "sweep RAPS over 3 borders, and plot": lambda inputs: ff.plot(ff.sweep(ff.RAPS(), inputs.split, [3, 4, 5])),
    "IntervalPatterns from an array": lambda inputs: ff.IntervalPatterns(inputs.numeric_table),
    "describe, then extent": _describe_then_compute_extent,
    "find_subgroups, two attributes": lambda inputs: inputs.patterns.find_subgroups(
        inputs.numeric_table[:, :3].sum(axis=1) > 1, max_attributes=2, bins=8
    ),
    "interval concepts": lambda inputs: inputs.patterns.concepts(len(inputs.numeric_table) // 25, max_width=0.2),
}

BASKET_CALLS: dict[str, Call] = {
    "read_baskets": lambda inputs: ff.read_baskets(inputs.get_path("lines.csv")),
    "read_baskets, Parquet": lambda inputs: ff.read_baskets(inputs.get_path("lines.parquet")),
    "read_baskets, JSON Lines": lambda inputs: ff.read_baskets(inputs.get_path("lines.jsonl")),
    "infer_schema": lambda inputs: ff.infer_schema(inputs.get_path("lines.csv")),
    "Baskets from a table of values": lambda inputs: ff.Baskets(inputs.value_table, layout="table"),
    "Baskets: group_items": lambda inputs: inputs.baskets.group_items(inputs.categories),
    "Baskets from polars": lambda inputs: ff.Baskets(inputs.invoice_frame),
    "Baskets from lists": lambda inputs: ff.Baskets(inputs.basket_lists),
    "frequent_itemsets, all": lambda inputs: ff.frequent_itemsets(inputs.baskets, kind="all"),
    "frequent_itemsets, closed": lambda inputs: ff.frequent_itemsets(inputs.baskets, kind="closed"),
    "frequent_itemsets, maximal": lambda inputs: ff.frequent_itemsets(inputs.baskets, kind="maximal"),
    "frequent_itemsets from lists, at a count": lambda inputs: ff.frequent_itemsets(
        inputs.basket_lists, min_count=inputs.min_count
    ),
    "frequent_itemsets from long lists, pairs only": lambda inputs: ff.frequent_itemsets(
        inputs.long_basket_lists, min_count=2, max_length=2
    ),
    "mlxtend: TransactionEncoder": lambda inputs: fastfca.mlxtend.TransactionEncoder().fit_transform(
        inputs.basket_lists, sparse=True
    ),
    "association_rules": lambda inputs: ff.association_rules(inputs.baskets).frame,
    "association_rules, long baskets": lambda inputs: ff.association_rules(inputs.long_baskets).frame,
    "association_rules, one consequent": lambda inputs: (
        ff.association_rules(inputs.baskets, consequent="item-20").frame
    ),
    "association_rules, a target in a table": lambda inputs: (
        ff.association_rules(inputs.value_table, target="column_0").top().frame
    ),
    "adaptive_rules": lambda inputs: ff.adaptive_rules(inputs.baskets).frame,
    "high_utility_itemsets, top 1,000": lambda inputs: ff.high_utility_itemsets(inputs.baskets, top=1000),
    "high_utility_itemsets, long baskets": lambda inputs: ff.high_utility_itemsets(
        inputs.long_baskets, top=1000, max_length=4
    ),
    "high_utility_itemsets, one basket of ties": lambda inputs: ff.high_utility_itemsets(
        [list(inputs.tied_utilities)], top=1000, utility=inputs.tied_utilities
    ),
    "Rules: rank by p_value": lambda inputs: inputs.rules.rank("p_value").frame,
    "Rules: prune and top": lambda inputs: inputs.rules.prune().top().frame,
    "Rules: filter": lambda inputs: inputs.rules.filter(pl.col("confidence") > 0.1, significant=True).frame,
    "Rules: rank by item values": lambda inputs: (
        inputs.rules.with_item_values(inputs.item_values).rank(pl.col("gain") * pl.col("consequent_margin")).frame
    ),
    "Rules: evaluate": lambda inputs: inputs.rules.evaluate(inputs.baskets),
    "Rules: to_pandas": lambda inputs: inputs.rules.to_pandas(),
    "Rules: recommend": lambda inputs: inputs.rules.recommend(inputs.baskets),
    "Rules: recommend, 100 calls": lambda inputs: [
        inputs.rules.recommend([basket]) for basket in inputs.basket_lists[:REPEATED_CALL_COUNT]
    ],
    "Rules: save and load": lambda inputs: _save_and_load(inputs.rules, inputs.get_path("rules")),
    "Rules: to_html": lambda inputs: inputs.rules.to_html(inputs.get_path("report.html")),
    "export rules, csv": lambda inputs: ff.export(inputs.rules, inputs.get_path("rules.csv")),
    "export rules, parquet": lambda inputs: ff.export(inputs.rules, inputs.get_path("rules.parquet")),
    "export rules, json": lambda inputs: ff.export(inputs.rules, inputs.get_path("rules.json")),
    "export 1,000 rules, xlsx": lambda inputs: ff.export(
        inputs.rules.frame.head(XLSX_RULE_COUNT), inputs.get_path("rules.xlsx")
    ),
    "Context from baskets": lambda inputs: ff.Context(inputs.baskets),
    "Context: extent, then intent": lambda inputs: inputs.context.intent(inputs.context.extent("item-3")),
    "Context: concepts with extents": lambda inputs: inputs.context.concepts(inputs.min_count, extents=True),
    "Context: lattice and stability": lambda inputs: inputs.context.lattice(inputs.min_count).stability(),
    "Context: the whole lattice": lambda inputs: inputs.context.lattice(),
    "Context: lattice of many rare attributes": lambda inputs: ff.Context(inputs.rare_attribute_rows).lattice(),
    "Context: implications": lambda inputs: inputs.context.implications(inputs.basis_min_count),
    "Context: proper premises": lambda inputs: inputs.context.implications(
        inputs.basis_min_count, basis="proper-premises"
    ),
    "Context: reduce": lambda inputs: inputs.context.reduce(),
    "Context: build_aoc_poset": lambda inputs: inputs.context.build_aoc_poset(inputs.min_count).edges,
    "Lattice: exact stability": lambda inputs: inputs.lattice.stability(exact=True),
    "Lattice: find_generators": lambda inputs: inputs.lattice.find_generators(),
    "Lattice: mine_rules": lambda inputs: inputs.lattice.mine_rules().frame,
    "close": lambda inputs: ff.close(["item-3"], inputs.basis),
    "Lattice: meet, join and neighbours, 100 calls": _navigate_lattice,
    "Lattice: save and load": lambda inputs: _save_and_load(inputs.lattice, inputs.get_path("lattice")),
    "Lattice: to_svg and to_dot": _draw_lattice,
}

CALLS = RATING_CALLS | BASKET_CALLS
