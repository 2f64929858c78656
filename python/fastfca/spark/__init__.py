"""fastfca on Spark, for data that outgrows one machine. Needs the extra `spark`, on the driver and every executor.

Spark moves the data and our kernels run on each partition. The ratings and baskets never come to the driver.
"""

from ..system import import_optional

import_optional("pyspark", "spark")

from .mining import adaptive_rules, association_rules, frequent_itemsets  # noqa: E402
from .recommenders import fit, recommend  # noqa: E402

__all__ = ["adaptive_rules", "association_rules", "fit", "frequent_itemsets", "recommend"]
