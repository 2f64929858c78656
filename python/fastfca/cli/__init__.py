"""The command line. Each command imports what it needs when it runs, so that `--help` is quick."""

import click

from .demo import demo
from .evaluate import evaluate
from .explore import explore
from .fca import implications, show_context
from .fit import fit, update
from .inspect import inspect
from .itemsets import itemsets
from .lattice import lattice
from .migrate import migrate
from .patterns import patterns, subgroups
from .recommend import recommend, score, similar
from .rules import rules


@click.group(
    commands=[
        demo,
        recommend,
        similar,
        score,
        fit,
        update,
        evaluate,
        rules,
        itemsets,
        show_context,
        lattice,
        implications,
        explore,
        subgroups,
        patterns,
        inspect,
        migrate,
    ],
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(package_name="fastfca")
def main() -> None:
    """Explainable recommendations, priced association rules and concept lattices.

    A terminal gets a short table and a pipe gets all of it as CSV. Notes go to standard error. A file may be "-" for
    standard input.
    """
