"""The command `fastfca rules`."""

from typing import TYPE_CHECKING, Any, NamedTuple

import click

from . import options
from .basket_inputs import read_basket_file, read_utility_file, search_options
from .command import Command
from .rule_selection import SELECTION_OPTIONS, select_rules

if TYPE_CHECKING:
    import polars as pl

    from ..data.baskets import Baskets
    from ..itemsets.miner import UtilitySource
    from ..rules.rule_set import Rules

_ASSOCIATION_OPTIONS = (
    "min_support",
    "min_count",
    "min_confidence",
    "min_lift",
    "max_length",
    "max_consequent",
    "antecedent",
    "consequent",
    "target",
    "min_length",
)
_ADAPTIVE_OPTIONS = ("min_utility_confidence",)


@click.command(cls=Command)
@click.argument("source", metavar="BASKETS|RULES")
@search_options
@click.option("--min-confidence", type=float)
@click.option("--min-lift", type=float)
@click.option("--max-consequent", type=int, help="The maximum number of items on the right side.")
@click.option("--antecedent", multiple=True, metavar="ITEM", help="Only these on the left, by id or label. Repeatable.")
@click.option("--consequent", multiple=True, metavar="ITEM", help="Only these on the right. Repeatable.")
@click.option("--target", multiple=True, metavar="COLUMN", help="Read a table of values, and explain this column.")
@click.option("--adaptive", is_flag=True, help="The paper's model, ranked by utility lift. --max-itemsets 0 uncaps it.")
@click.option("--min-utility-confidence", type=float, help="For --adaptive.")
@click.option("--item-values", metavar="FILE", help="Items and numbers, such as margins, for --rank and --filter.")
@click.option("--rank", metavar="MEASURE", help='Or SQL, as "gain * lift".  [default: gain with prices, else lift_low]')
@click.option("--filter", "predicates", multiple=True, metavar="SQL", help='Such as "lift > 2". Repeatable.')
@click.option("--significant", is_flag=True, help="Only the rules with lift_low above 1.")
@click.option("--antecedent-contains", multiple=True, metavar="ITEM", help="Only rules with this on the left.")
@click.option("--consequent-contains", multiple=True, metavar="ITEM", help="Only rules with this on the right.")
@click.option("--measure", "measures", multiple=True, help="Add a column, such as conviction or p_value. Repeatable.")
@click.option("--prune", is_flag=True, help="Drop rules that a shorter one makes redundant.")
@click.option("--top", type=int, metavar="N", help="Only the best N, without near copies.  [terminal: 20]")
@click.option("--evaluate", multiple=True, metavar="FILE", help="Count the rules on these baskets. Repeatable.")
@click.option("--recommend", metavar="FILE", help="Apply the rules to these baskets, and output the recommendations.")
@click.option("-n", type=int, default=5, show_default=True, help="Recommendations for each basket.")
@click.option("--save", metavar="FILE", help="Also save the rules, to pass in place of BASKETS later.")
@options.create_output_option(".html", help_text="Write it all to a file; .html is a report.")
@options.baskets_file
def rules(
    source: str,
    adaptive: bool,
    utility: str | None,
    top: int | None,
    evaluate: tuple[str, ...],
    recommend: str | None,
    n: int,
    save: str | None,
    output: str | None,
    **arguments: Any,
) -> None:
    """Find and rank association rules."""
    from ..messages import emit_warning
    from ..rules.notes import describe_significance
    from ..rules.rule_set import get_rule_table
    from . import rendering

    if recommend:
        options.reject_given(["evaluate"], "does not go with --recommend")
    else:
        options.reject_given(["n"], "goes only with --recommend")
    selection = {name: arguments.pop(name) for name in SELECTION_OPTIONS}
    rule_set, read_options = _load_or_mine_rules(source, adaptive, utility, bool(recommend or evaluate), arguments)
    rule_set = select_rules(rule_set, read_options.for_evaluate["encoding"], **selection)
    significance = describe_significance(get_rule_table(rule_set))
    if top is not None:
        rule_set = rule_set.top(top)
    if save:
        rule_set.save(save)

    is_terminal = rendering.is_terminal_output(output)
    shown_rules = rule_set.top(top or rendering.TERMINAL_ROWS) if is_terminal else rule_set
    if recommend:
        baskets = _read_other_baskets(recommend, rule_set, read_options.for_recommend)
        rendering.write_result(rule_set.recommend(baskets, n), output)
    elif evaluate:
        groups = {path: _read_other_baskets(path, rule_set, read_options.for_evaluate) for path in evaluate}
        frame = shown_rules.evaluate(groups if len(groups) > 1 else groups[evaluate[0]])
        rendering.write_result(_show_labels(frame) if is_terminal else frame, output, truncate=False)
    elif output and options.get_suffix(output) == ".html":
        rule_set.to_html(output)
    elif is_terminal:
        title = f"The best rules by {rule_set.ranked_by.replace('_', ' ')}, without near copies"
        rendering.print_table(build_display_frame(shown_rules), title, len(rule_set))
    else:
        rendering.write_result(rule_set.frame, output)
    if significance and not recommend:
        emit_warning(significance)


def build_display_frame(rule_set: "Rules") -> "pl.DataFrame":
    """Return what fits a terminal: labels in place of ids, and the few measures that matter."""
    from ..rules.rule_set import get_rule_table

    frame = _show_labels(rule_set.frame)
    is_adaptive = rule_set.threshold is not None
    main_measures = ["utility_confidence"] if is_adaptive else ["confidence", "lift"]
    measures = dict.fromkeys(["count", *main_measures, *get_rule_table(rule_set).extra_measures, rule_set.ranked_by])
    return frame.select("if", "then", *(name for name in measures if name in frame.columns))


def _show_labels(frame: "pl.DataFrame") -> "pl.DataFrame":
    if "antecedent_label" in frame.columns:
        frame = frame.with_columns(antecedent="antecedent_label", consequent="consequent_label")
        frame = frame.drop("antecedent_label", "consequent_label")
    return frame.rename({"antecedent": "if", "consequent": "then"})


def _read_other_baskets(path: str, rule_set: "Rules", read_options: dict[str, Any]) -> "Baskets":
    """The rules of a table apply to another table, whose numbers get the bins of the rules."""
    from ..ingest.table_items import find_bins
    from ..readers.schema import infer_schema
    from ..rules.rule_set import get_rule_table

    metadata = get_rule_table(rule_set).metadata
    if metadata.is_table and read_options.get("layout") in (None, "table"):
        read_options = read_options | {"layout": "table"}
        schema_options = {name: value for name, value in read_options.items() if name != "group_items"}
        columns = [column.name for column in infer_schema(path, "baskets", **schema_options).columns]
        read_options["bins"] = find_bins(metadata.items.values.tolist(), columns) or read_options.get("bins")
    return read_basket_file(path, **read_options)


class _OtherReadOptions(NamedTuple):
    """How to read the baskets of --recommend, which may be in any form, and those of --evaluate."""

    for_recommend: dict[str, Any]
    for_evaluate: dict[str, Any]


def _load_or_mine_rules(
    source: str, is_adaptive: bool, utility: str | None, has_other_file: bool, arguments: dict[str, Any]
) -> "tuple[Rules, _OtherReadOptions]":
    from ..rules.rule_set import Rules
    from .inputs import open_input

    if is_adaptive:
        options.reject_given(_ASSOCIATION_OPTIONS, "does not go with --adaptive")
    else:
        options.reject_given(_ADAPTIVE_OPTIONS, "goes only with --adaptive")
    mining_options = options.pop_given(arguments, *_ASSOCIATION_OPTIONS, *_ADAPTIVE_OPTIONS, "max_itemsets")
    read_options = arguments
    fixed_options = [*mining_options, "adaptive", "utility", "exclude"]
    if not has_other_file:
        fixed_options += read_options
    rules_or_stream = open_input(source, Rules, fixed_options)
    if isinstance(rules_or_stream, Rules):
        # The other baskets are then the only file that the reading options can describe.
        return rules_or_stream, _OtherReadOptions(read_options, read_options)

    if "target" in mining_options and read_options["layout"] is None:
        read_options["layout"] = "table"
    baskets = read_basket_file(rules_or_stream, **read_options)
    encoding = read_options["encoding"]
    utilities: UtilitySource = None
    if utility == "none":
        utilities = False
    elif utility is not None:
        utilities = read_utility_file(utility, baskets, encoding)
    mine = _mine_adaptive_rules if is_adaptive else _mine_association_rules
    recommend_options = {"encoding": encoding, "group_items": read_options["group_items"]}
    # An excluded item is in no rule, and may be missing from the other file.
    evaluate_options = read_options | {"exclude": None}
    return mine(baskets, utilities, mining_options), _OtherReadOptions(recommend_options, evaluate_options)


def _mine_association_rules(baskets: "Baskets", utilities: "UtilitySource", mining_options: dict[str, Any]) -> "Rules":
    from ..ids.vocabulary import CommandLineIds
    from ..rules.association import association_rules

    sides: dict[str, Any] = {
        side: CommandLineIds(mining_options[side]) for side in ("antecedent", "consequent") if side in mining_options
    }
    return association_rules(baskets, utility=utilities, **mining_options | sides)


def _mine_adaptive_rules(baskets: "Baskets", utilities: "UtilitySource", mining_options: dict[str, Any]) -> "Rules":
    from ..messages import emit_warning
    from ..rules.adaptive import adaptive_rules

    if mining_options.get("max_itemsets") == 0:
        mining_options = mining_options | {"max_itemsets": None}
    rule_set = adaptive_rules(baskets, utilities, **mining_options)
    if rule_set.threshold == rule_set.paper_threshold:
        emit_warning(f"used the paper's threshold, {rule_set.threshold:.5g}")
    return rule_set
