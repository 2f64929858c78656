"""`fastfca demo` and its sample files."""

import subprocess
import sys

from tests.cli.runner import read_cli_error, read_cli_output, run_cli
from tests.examples import SAMPLES


def test_demo_shows_results_and_says_that_the_data_is_synthetic(backend):
    output = read_cli_output("demo")
    assert "made up" in output
    assert "Because you liked" in output
    assert "charcoal" in output


def test_samples_option_copies_the_sample_files(tmp_path):
    run_cli("demo", "--samples", tmp_path / "new")
    assert (tmp_path / "new/ratings.csv").read_bytes() == (SAMPLES / "ratings.csv").read_bytes()


def test_samples_option_does_not_overwrite_a_file(tmp_path):
    (tmp_path / "ratings.csv").write_text("original")
    assert "already exists" in read_cli_error("demo", "--samples", tmp_path)
    assert (tmp_path / "ratings.csv").read_text() == "original"


def test_sample_files_match_the_output_of_their_script(tmp_path):
    subprocess.run([sys.executable, "scripts/make_samples.py", tmp_path], check=True)
    for path in SAMPLES.glob("*.csv"):
        assert (tmp_path / path.name).read_text() == path.read_text()
