"""Ratings with too many items for a stored table. Each round is a process that loads, fits and recommends for all."""

from benches.datasets import get_dataset_path
from benches.harness import MODEL_NAMES, Workload, compare_implementations
from benches.processes import run_in_subprocess


def prepare_process(model_name, ratings_expression):
    """Return a workload that fits the model on the Python source `ratings_expression`, in a new process."""
    script = (
        f"from benches.generated import generate_zipf_ratings\nff.{model_name}().fit({ratings_expression}).recommend()"
    )
    return Workload(lambda: run_in_subprocess(script), lambda usage: {"process MB": usage.peak_mb})


@compare_implementations("{}, Epinions", cases=MODEL_NAMES)
def test_epinions(implementation, model_name):
    path = str(get_dataset_path("Epinions"))
    return prepare_process(model_name, f"ff.read_ratings({path!r})")


@compare_implementations("{}, 10 million generated ratings", cases=MODEL_NAMES)
def test_ten_million_ratings(implementation, model_name):
    return prepare_process(model_name, "ff.Ratings(generate_zipf_ratings())")
