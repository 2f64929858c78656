import pytest

from tests.manual import ROOT, run_examples


@pytest.mark.both_sessions
def test_spark_page_examples_run(spark, tmp_path, monkeypatch):
    run_examples(ROOT / "docs" / "spark.md", tmp_path, monkeypatch, spark=spark)
