"""Invalid input ends a command with exit code 2 and a one-line message."""

import pytest

from tests.cli.runner import read_cli_error
from tests.examples import SAMPLES

# The content of the input file, the command line without that file, and the message.
INVALID_INPUTS = {
    "missing column": (
        "user,rating\nu,4\n",
        "recommend",
        "has no item column. Its columns are 'user', 'rating'. Name one with --item-column",
    ),
    "text rating": (
        "user,item,rating\nu,p,4\nu,q,good\n",
        "recommend",
        "input.csv, line 3, column 'rating': 'good' is not a number",
    ),
    "unknown user": ("1,1,4\n1,2,5\n", "recommend --user 7", "unknown user 7"),
    "reversed interval": (
        "1,1,4\n1,2,5\n",
        "recommend --like 5 4",
        "--like has its lower bound 5 above its upper bound 4",
    ),
    "outside the scale": ("1,1,4\n1,2,8\n", "evaluate --scale 1 5", "line 2: the rating 8 is outside the scale 1 to 5"),
    "missing price": ("invoice,item,price\n1,tea,2\n1,jam,\n", "rules --adaptive", "no utility for 1 item: 'jam'"),
    "no prices": ("tea,jam\ntea\n", "rules --adaptive", "Pass --utility, or a --price column"),
    "empty file": ("", "recommend", "input.csv is empty"),
    "only blank lines": ("\n\n", "rules --adaptive", "input.csv is empty"),
    "unknown output suffix": ("1,1,4\n", "recommend -o out.docx", "must end in"),
}


@pytest.mark.parametrize(("content", "command_line", "message"), INVALID_INPUTS.values(), ids=INVALID_INPUTS)
def test_invalid_input_is_rejected_with_the_cause(write_file, content, command_line, message):
    command, *options = command_line.split()
    assert message in read_cli_error(command, write_file(content), *options)


INVALID_MINING_OPTIONS = {
    "support above 1": ("rules --min-support 20", "use --min-count"),
    "adaptive with a count": ("rules --adaptive --min-count 3", "--min-count does not go with --adaptive"),
    "unknown item": ("rules --exclude caviar", "unknown item 'caviar'"),
    "partial item name": ("rules --exclude Coffee", "like it: 'coffee beans', 'coffee filters'"),
    "top with a kind": ("itemsets --top 3 --kind closed", "--kind does not go"),
}


@pytest.mark.parametrize(("command_line", "message"), INVALID_MINING_OPTIONS.values(), ids=INVALID_MINING_OPTIONS)
def test_invalid_mining_option_is_rejected_with_the_cause(command_line, message):
    command, *options = command_line.split()
    assert message in read_cli_error(command, SAMPLES / "invoices.csv", *options)


def test_missing_input_file_is_reported(tmp_path):
    assert "No such file" in read_cli_error("recommend", tmp_path / "absent.csv")


def test_input_file_is_not_overwritten(write_file):
    path = write_file("1,1,4\n")
    assert "is also an input" in read_cli_error("recommend", path, "-o", path)
    assert path.read_text() == "1,1,4\n"
