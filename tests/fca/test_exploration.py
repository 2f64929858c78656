"""Attribute exploration."""

import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import fastfca as ff
from tests.fca.helpers import close_under, cross_tables, draw_background, generate_cross_table


def create_expert(table, questions):
    """Return an expert who knows `table`, and appends each question to `questions`."""

    def answer_question(premise, conclusion):
        questions.append((premise, conclusion))
        is_counterexample = table[:, premise].all(axis=1) & ~table[:, conclusion].all(axis=1)
        if not is_counterexample.any():
            return None
        row = int(is_counterexample.argmax())
        return row, np.flatnonzero(table[row])

    return answer_question


def list_sides(basis):
    return sorted(basis.select("premise", "conclusion").rows())


@given(table=cross_tables, data=st.data())
def test_exploration_ends_with_the_basis_of_the_hidden_context(backend, table, data):
    background = draw_background(data, table)
    hidden = ff.Context(table)
    start = hidden.select(range(data.draw(st.integers(0, len(table)))))
    questions = []
    result = start.explore_attributes(create_expert(table, questions), background)
    assert list_sides(result.implications) == list_sides(hidden.implications(background=background))
    assert result.implications.equals(result.context.implications(background=background))
    assert result.context == hidden.select(result.context.objects)
    assert len(questions) == len(result.implications) + len(result.context.objects) - len(start.objects)
    assert all(close_under(background, premise) == set(premise) for premise, _ in questions)


def test_questions_come_in_lectic_order_of_the_given_attributes():
    table = generate_cross_table(0, (25, 11), 0.4)
    attribute_order = np.random.default_rng(0).permutation(11).tolist()
    questions = []
    result = ff.Context({}, attributes=attribute_order).explore_attributes(create_expert(table, questions))
    lectic_keys = [[attribute in premise for attribute in attribute_order] for premise, _ in questions]
    assert lectic_keys == sorted(lectic_keys)
    assert list_sides(result.implications) == list_sides(ff.Context(table).implications())


@pytest.fixture
def exploration():
    """Return an exploration that has accepted d → c, and asks whether b, c, d → a."""
    context = ff.Context([[0, 0, 0, 0, 0], [0, 0, 0, 1, 0], [0, 0, 0, 1, 1], [1, 1, 1, 1, 1]], attributes=list("eabcd"))
    exploration = ff.Exploration(context, background=[("e", "a")])
    exploration.accept()
    exploration.reject("only b", "b")
    exploration.reject("b and c", ["b", "c"])
    assert exploration.question == (["b", "c", "d"], ["a", "e"])
    return exploration


@pytest.mark.parametrize(
    ("name", "attributes", "message"),
    [
        ("new", "bc", "lacks {'d'} of the premise"),
        ("new", "abcde", "has the whole conclusion {'a', 'e'}"),
        ("new", "bcde", "contradicts the background implication {'e'} → {'a'}"),
        (" ", "bcd", "must be non-empty text"),
        ("only b", "bcd", "already an object 'only b'"),
    ],
)
def test_invalid_counterexample_is_rejected_with_the_reason(exploration, name, attributes, message):
    question = exploration.question
    with pytest.raises(ff.InputError, match=message):
        exploration.reject(name, list(attributes))
    assert exploration.question == question


def test_counterexample_that_contradicts_an_accepted_implication_is_rejected(exploration):
    exploration.accept()
    assert exploration.question.premise == ["a"]
    with pytest.raises(ff.InputError, match=r"contradicts the accepted implication {'d'} → {'c'}"):
        exploration.reject("new", ["a", "d"])


def test_undo_restores_each_earlier_state(exploration):
    exploration.undo()
    exploration.undo()
    assert (len(exploration.context.objects), len(exploration.implications)) == (4, 1)
    exploration.undo()
    assert exploration.question == (["d"], ["c"])
    with pytest.raises(ff.InputError, match="no answer to undo"):
        exploration.undo()


def test_saved_and_pickled_explorations_resume(exploration, tmp_path):
    exploration.save(tmp_path / "state")
    for restored in (ff.load(tmp_path / "state"), pickle.loads(pickle.dumps(exploration))):
        assert restored.question == exploration.question
        assert restored.implications.equals(exploration.implications)
        with pytest.raises(ff.InputError, match="background"):
            restored.reject("new", list("bcde"))
        restored.undo()
        assert restored.context.objects[-1] == "only b"


def test_complete_exploration_takes_no_answer(exploration):
    exploration.run(lambda premise, conclusion: None)
    with pytest.raises(ff.InputError, match="complete"):
        exploration.accept()


@pytest.mark.parametrize("answer", [True, False, "no"])
def test_expert_must_return_none_or_a_pair(exploration, answer):
    with pytest.raises(ff.InputError, match="must return None or"):
        exploration.run(lambda premise, conclusion: answer)
