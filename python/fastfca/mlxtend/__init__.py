"""mlxtend's frequent-pattern functions on fastfca's core: the same arguments, columns and frozensets.

Change `from mlxtend.frequent_patterns import ...` to `from fastfca.mlxtend import ...`. Needs the extra `pandas`.
"""

from .encoder import TransactionEncoder
from .itemsets import apriori, fpgrowth, fpmax, hmine
from .rules import association_rules

__all__ = ["TransactionEncoder", "apriori", "association_rules", "fpgrowth", "fpmax", "hmine"]
