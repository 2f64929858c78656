"""`fastfca explore`."""

from pathlib import Path

import pytest

import fastfca as ff
from tests.cli.runner import read_cli_error, run_cli


@pytest.fixture
def context_path(write_file):
    return write_file(",hot,sweet\ntea,X,X\nwater,,\n")


def run_dialogue(*arguments, lines):
    result = run_cli("explore", *arguments, stdin="".join(f"{line}\n" for line in lines))
    assert result.exit_code == 0, result.stderr
    return result


def load_state(context_path):
    return ff.load(f"{context_path}.exploration")


def test_complete_dialogue_outputs_the_accepted_implications(context_path):
    result = run_dialogue(context_path, lines=["n", "cola", "", "y"])
    assert "Does every object with sweet have hot?" in result.stderr
    assert result.stdout.splitlines() == ["premise,conclusion,count", '"[""hot""]","[""sweet""]",1']
    assert load_state(context_path).context.intent("cola") == ["sweet"]


@pytest.mark.parametrize("is_state_the_source", [False, True])
def test_interrupted_dialogue_resumes_at_the_open_question(context_path, is_state_the_source):
    assert "Not complete" in run_dialogue(context_path, lines=["n", "cola", ""]).stderr
    result = run_dialogue(f"{context_path}.exploration" if is_state_the_source else context_path, lines=["y"])
    assert "with sweet have hot?" not in result.stderr
    assert load_state(context_path).question is None


def test_invalid_counterexample_is_rejected_and_the_question_repeats(context_path):
    result = run_dialogue(context_path, lines=["n", "cocoa", "hot", "n", "cola", "sour", "maybe", "q"])
    assert "Rejected: 'cocoa' is no counterexample: it has the whole conclusion {'hot'}" in result.stderr
    assert "Rejected: unknown attribute 'sour'" in result.stderr
    assert result.stderr.count("with sweet have hot?") == 4
    assert load_state(context_path).context.objects == ["tea", "water"]


def test_undo_is_saved(context_path):
    run_dialogue(context_path, lines=["y", "u", "q"])
    assert load_state(context_path).implications.is_empty()


def test_exploration_starts_from_attributes_and_background(tmp_path):
    options = ["--attribute", "a", "--attribute", "b", "--background", "a -> b", "--save", tmp_path / "state"]
    run_dialogue(*options, "-o", tmp_path / "out.cxt", lines=["n", "x", "", "n", "y", ""])
    assert ff.read_context(tmp_path / "out.cxt").to_frame().rows() == [("x", False, False), ("y", False, True)]


def test_state_of_another_context_is_not_overwritten(context_path):
    run_dialogue(context_path, lines=["y"])
    Path(context_path).write_text(",hot,sweet\ntea,X,\n")
    assert "did not start from this context" in read_cli_error("explore", context_path)
    assert len(load_state(context_path).implications) == 1


def test_numbered_objects_resume_after_a_named_counterexample(write_file):
    path = write_file("hot,sweet\nX,X\n,X\n")
    run_dialogue(path, lines=["n", "water", ""])
    assert "Resuming" in run_dialogue(path, lines=["y"]).stderr
    assert load_state(path).context.objects == ["0", "1", "water"]
