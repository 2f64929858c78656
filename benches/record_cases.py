"""The standard cases of bench_records.py, each with its known answer and the fastest known program."""

from typing import Literal, NamedTuple

type Task = Literal["all", "closed", "maximal", "rules", "utility", "top-k utility", "concepts", "edges", "basis"]

LCM = "LCM 3"
FPGROWTH = "fpgrowth"
CARPENTER = "Carpenter"
IN_CLOSE = "In-Close4"
FCA4J = "fca4j"
DPHIM = "DPHIM"
SPMF = "SPMF"

# Rules have this minimum confidence and one-item consequents.
MIN_CONFIDENCE_PERCENT = 80


class RecordCase(NamedTuple):
    task: Task
    dataset: str
    #: The minimum count, the minimum utility or k. None for a task on a context.
    threshold: int | None
    #: The number of results or, for "top-k utility", the kth utility.
    expected_answer: int
    program: str

    def __str__(self) -> str:
        title = f"{self.task}, {self.dataset}"
        if self.threshold is None:
            return title
        return f"{title} @{self.threshold:,}"

    @property
    def min_count(self) -> int:
        """The minimum count for an itemset miner. Concepts are the closed itemsets at a count of 1."""
        return self.threshold or 1


# Most of fastfca's time in this case goes to storing the itemsets, which LCM only streams.
OUTPUT_BOUND_CASE = RecordCase("all", "pumsb", 33_000, 5_123_228, LCM)

RECORD_CASES = [
    RecordCase("all", "accidents", 51_000, 2_681_742, LCM),
    RecordCase("all", "kosarak", 900, 1_598_294, LCM),
    RecordCase("closed", "accidents", 68_000, 889_289, LCM),
    RecordCase("closed", "connect", 13_500, 1_486_660, LCM),
    RecordCase("closed", "connect", 27_000, 239_879, FPGROWTH),
    RecordCase("closed", "genes_60x5000", 5, 1_079_910, CARPENTER),
    RecordCase("closed", "kosarak", 1000, 496_675, LCM),
    RecordCase("closed", "pumsb", 29_400, 1_085_308, FPGROWTH),
    RecordCase("maximal", "accidents", 51_000, 30_251, FPGROWTH),
    RecordCase("maximal", "connect", 13_500, 32_667, FPGROWTH),
    RecordCase("maximal", "kosarak", 900, 39_487, FPGROWTH),
    RecordCase("maximal", "pumsb", 24_500, 194_935, FPGROWTH),
    RecordCase("rules", "accidents", 100_000, 894_336, FPGROWTH),
    RecordCase("utility", "connect_utility", 14_000_000, 87_602, DPHIM),
    RecordCase("top-k utility", "connect_utility", 1000, 15_849_637, SPMF),
    RecordCase("concepts", "adult", None, 1_671_522, IN_CLOSE),
    RecordCase("concepts", "genes_60x5000", None, 1_409_652, CARPENTER),
    RecordCase("concepts", "random_1000x100_p20", None, 1_130_032, IN_CLOSE),
    RecordCase("concepts", "random_100000x100_p5", None, 683_270, IN_CLOSE),
    RecordCase("edges", "nursery", None, 715_680, FCA4J),
    RecordCase("edges", "random_300x40_p40", None, 2_244_589, FCA4J),
    RecordCase("basis", "ads_997", None, 28_326, FCA4J),
    RecordCase("basis", "nursery", None, 35, FCA4J),
]
