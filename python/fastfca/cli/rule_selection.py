"""The options of `fastfca rules` that rank and filter a set of rules."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import polars as pl

    from ..rules.measures import MeasureName
    from ..rules.rule_set import Rules

#: The keywords of `select_rules`.
SELECTION_OPTIONS = (
    "item_values",
    "measures",
    "rank",
    "predicates",
    "significant",
    "antecedent_contains",
    "consequent_contains",
    "prune",
)


def select_rules(
    rule_set: "Rules",
    encoding: str | None,
    item_values: str | None,
    measures: "tuple[MeasureName, ...]",
    rank: str | None,
    predicates: tuple[str, ...],
    significant: bool,
    antecedent_contains: tuple[str, ...],
    consequent_contains: tuple[str, ...],
    prune: bool,
) -> "Rules":
    from ..ids.vocabulary import CommandLineIds
    from ..ingest.item_columns import read_item_values
    from ..rules.rule_set import Rules, get_rule_table

    if item_values:
        table = get_rule_table(rule_set)
        rule_set = Rules(table.with_item_values(read_item_values(item_values, table.metadata.items, encoding)))
    rule_set = rule_set.with_measures(*measures)
    if rank:
        rule_set = rule_set.rank(rank if rank.isidentifier() else _parse_expression(rank, "rank"))
    if predicates or significant or antecedent_contains or consequent_contains:
        rule_set = rule_set.filter(
            *(_parse_expression(predicate, "filter") for predicate in predicates),
            antecedent_contains=CommandLineIds(antecedent_contains),
            consequent_contains=CommandLineIds(consequent_contains),
            significant=significant or None,
        )
    return rule_set.prune() if prune else rule_set


def _parse_expression(text: str, option: str) -> "pl.Expr":
    import click
    import polars as pl

    from ..messages import format_value

    try:
        return pl.sql_expr(text)
    except pl.exceptions.PolarsError as error:
        raise click.UsageError(
            f'--{option} must be an expression such as "lift > 2", not {format_value(text)}'
        ) from error
