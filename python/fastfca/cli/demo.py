"""The command `fastfca demo`."""

import warnings
from pathlib import Path

import click

from ..errors import InputError, Note
from .command import Command
from .rules import build_display_frame

SAMPLES = Path(__file__).parents[1] / "samples"


@click.command(cls=Command)
@click.option("--samples", metavar="DIRECTORY", help="Also copy the sample files there, to try the other commands on.")
def demo(samples: str | None) -> None:
    """Show the main jobs on a small, made-up sample."""
    if samples is not None:
        _copy_samples(Path(samples).expanduser())
    warnings.simplefilter("ignore", Note)
    click.echo("Everything here is made up: no film, viewer or sale is real.\n")
    for print_example in (_print_recommendations, _print_rules, _print_implications):
        print_example()
        click.echo()
    if samples:
        click.echo(f"Next, in {samples}:")
    else:
        click.echo("Next, copy the samples with `fastfca demo --samples .` and try:")
    click.echo("  fastfca recommend ratings.csv --user 2 --titles films.csv --explain")
    click.echo("  fastfca rules invoices.csv -o report.html")
    click.echo("  fastfca lattice drinks.csv -o drinks.svg")


def _print_recommendations() -> None:
    from ..readers.ratings import read_ratings
    from ..recommend.weighted_raps import WeightedRAPS
    from .explanations import add_descriptions, load_titles
    from .rendering import print_table

    ratings = read_ratings(SAMPLES / "ratings.csv")
    model = WeightedRAPS().fit(ratings)
    titles = load_titles(model, SAMPLES / "films.csv")
    films = add_descriptions(model, model.recommend(1, n=3), titles, explain=True)
    print_table(films.select("title", "score", "reason"), f"Films for viewer 1, from {len(ratings):,} ratings")


def _print_rules() -> None:
    from ..readers.baskets import read_baskets
    from ..rules.association import association_rules
    from .rendering import print_table

    baskets = read_baskets(SAMPLES / "invoices.csv")
    rules = association_rules(baskets, min_count=10, max_consequent=1)
    print_table(build_display_frame(rules.top(5)), f"What sells together, from {len(baskets):,} invoices")


def _print_implications() -> None:
    from ..readers.context import read_context
    from .rendering import print_table

    implications = read_context(SAMPLES / "drinks.csv").implications(min_count=1)
    print_table(implications, "What holds for all of seven drinks")


def _copy_samples(directory: Path) -> None:
    from ..output.atomic import open_atomic

    content_by_path = {directory / sample.name: sample.read_bytes() for sample in SAMPLES.glob("*.csv")}
    for path, content in content_by_path.items():
        is_same_sample = path.is_file() and path.read_bytes() == content
        if path.exists() and not is_same_sample:
            raise InputError(f"{path} already exists", parameter="samples", hint="Choose another directory")
    for path, content in content_by_path.items():
        with open_atomic(path, create_directories=True) as file:
            file.write(content)
