"""The public names. `lazy_loader` reads this file at run time, and type checkers read it too."""

from .data.baskets import Baskets as Baskets
from .data.ratings import Ratings as Ratings
from .errors import FastFCAError as FastFCAError
from .errors import InputError as InputError
from .errors import LimitError as LimitError
from .errors import Note as Note
from .errors import UnknownIdError as UnknownIdError
from .evaluation.plots import plot as plot
from .evaluation.runner import evaluate as evaluate
from .evaluation.runner import sweep as sweep
from .evaluation.split_folds import folds as folds
from .evaluation.splits import Split as Split
from .evaluation.splitting import split as split
from .fca.aoc_poset import AocPoset as AocPoset
from .fca.context import Context as Context
from .fca.exploration import Exploration as Exploration
from .fca.implications import close as close
from .fca.intervals import IntervalPatterns as IntervalPatterns
from .fca.lattice import Lattice as Lattice
from .ingest.schema import Schema as Schema
from .itemsets.frequent import frequent_itemsets as frequent_itemsets
from .itemsets.high_utility import high_utility_itemsets as high_utility_itemsets
from .loading import load as load
from .output.table_writers import export as export
from .readers.baskets import read_baskets as read_baskets
from .readers.context import read_context as read_context
from .readers.ratings import read_ratings as read_ratings
from .readers.schema import infer_schema as infer_schema
from .recommend.raps import RAPS as RAPS
from .recommend.sentences import format_reasons as format_reasons
from .recommend.slope_one import SlopeOne as SlopeOne
from .recommend.weighted_raps import WeightedRAPS as WeightedRAPS
from .rules.adaptive import adaptive_rules as adaptive_rules
from .rules.association import association_rules as association_rules
from .rules.rule_set import Rules as Rules
from .settings import config as config

__version__: str
