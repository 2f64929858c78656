"""Attribute exploration (Ganter 1984), with background knowledge (Stumme 1996).

Questions come in lectic order. A valid counterexample changes no pseudo-intent before the current one, so the accepted
implications are always the lectically first of the current context's basis, and the question is the next.
"""

from collections.abc import Callable
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from ..archive import Archive, restore_pickled, save_archive, serialize_archive
from ..array_types import Array
from ..backend.job import start_job
from ..csr import Csr, expand_row_indices
from ..errors import InputError
from ..ids.vocabulary import Vocabulary, is_one_id
from ..input_types import Id, OneOrManyIds, StrPath
from ..kernel_types import ImplicationBasis
from ..messages import format_count, format_value
from ..pickling import expose_at_top_level
from .background import BackgroundLike, Implications, format_attribute_set, parse_background, validate_background
from .bases import build_basis_frame, compute_canonical_basis, take_implications
from .context import Context, ContextLike
from .cross_table import CrossTable, Incidence
from .serialization import ExplorationState, pack_exploration, unpack_exploration

#: Receives a premise and a conclusion. Returns None to accept, or else a counterexample's name and all its attributes.
type Expert = Callable[[list[Any], list[Any]], tuple[Id, OneOrManyIds] | None]

_MEMORY_HINT = "Select fewer attributes"


class Question(NamedTuple):
    """Does every object with all of `premise` have all of `conclusion`?"""

    premise: list[Id]
    conclusion: list[Id]


class _QuestionQueue(NamedTuple):
    """The basis of one context, and the order in which its implications are asked."""

    basis: ImplicationBasis
    order: Array


@expose_at_top_level
class Exploration:
    """An attribute exploration, one answer at a time.

    Args:
        context: The attributes and the examples that are known: a `Context`, or anything that its constructor takes.
        background: Implications that are never asked, as for `Context.implications`.

    Raises:
        InputError: An object contradicts `background`.

    Example:
        >>> import fastfca as ff
        >>> exploration = ff.Exploration({"tea": ["hot", "sweet"], "water": []})
        >>> exploration.question
        Question(premise=['sweet'], conclusion=['hot'])
        >>> exploration.reject("cola", ["sweet"])
        >>> exploration.accept()
        >>> exploration.question, exploration.implications.rows()
        (None, [(['hot'], ['sweet'], 1)])
    """

    def __init__(self, context: ContextLike, background: BackgroundLike | None = None) -> None:
        self._context = context if isinstance(context, Context) else Context(context)
        self._background = parse_background(background, self._table)
        self._accepted_count = 0
        #: For each counterexample, the number of implications that were accepted before it.
        self._rejection_points: list[int] = []

    @property
    def context(self) -> Context:
        """The initial objects, followed by the counterexamples."""
        return self._context

    @property
    def implications(self) -> pl.DataFrame:
        """The accepted implications, as `Context.implications` lists them. At the end they are the canonical basis."""
        basis, order = self._queue
        with start_job("Listing implications", _MEMORY_HINT) as job:
            accepted = take_implications(job, basis, np.sort(order[: self._accepted_count]))
            return build_basis_frame(accepted, self._table.attributes)

    @property
    def question(self) -> Question | None:
        """The open question's premise and conclusion, or None if the exploration is complete."""
        basis, order = self._queue
        if self._accepted_count == len(order):
            return None
        index = order[self._accepted_count]
        attributes = self._table.attributes
        return Question(*(attributes.to_ids(side.get_row(index)) for side in (basis.premises, basis.conclusions)))

    def accept(self) -> None:
        """Confirm that the implication in question always holds.

        Raises:
            InputError: The exploration is complete.
        """
        self._require_question()
        self._accepted_count += 1

    def reject(self, name: Id, attributes: OneOrManyIds) -> None:
        """Refute the implication in question by a new object, given with all of its attributes.

        Raises:
            InputError: The name is taken; or the object does not refute the implication, or contradicts an accepted one
                or the background. The message says which, and the question stays open.
            UnknownIdError: An attribute is not in the context.
        """
        question = self._require_question()
        incidence = self._table.to_incidence()
        objects = _append_name(incidence.objects, name)
        attribute_indices = np.unique(self._table.attributes.get_indices(attributes, "attribute"))
        contradiction = self._find_contradiction(question, attribute_indices)
        if contradiction is not None:
            raise InputError(f"{format_value(name)} is no counterexample: {contradiction}")
        new_object_indices = np.full(len(attribute_indices), len(incidence.objects))
        extended = Incidence(
            objects,
            incidence.attributes,
            np.concatenate([incidence.object_indices, new_object_indices]),
            np.concatenate([incidence.attribute_indices, incidence.attributes.sort_order[attribute_indices]]),
        )
        self._set_context(Context(extended))
        self._rejection_points.append(self._accepted_count)

    def undo(self) -> None:
        """Withdraw the latest answer.

        Raises:
            InputError: There is none.
        """
        if self._rejection_points and self._rejection_points[-1] == self._accepted_count:
            table = self._table
            self._set_context(Context(table.select(table.object_order[:-1], table.attribute_order)))
            self._rejection_points.pop()
        elif self._accepted_count > 0:
            self._accepted_count -= 1
        else:
            raise InputError("there is no answer to undo")

    def run(self, expert: Expert) -> None:
        """Ask `expert` all remaining questions, as `Context.explore_attributes` does. After an error, it can go on."""
        while (question := self.question) is not None:
            answer = expert(*question)
            if answer is None:
                self.accept()
            elif isinstance(answer, tuple | list) and len(answer) == 2:
                self.reject(*answer)
            else:
                problem = f"`expert=` must return None or (name, attributes), not {format_value(answer)}"
                raise InputError(problem, parameter="expert")

    def save(self, path: StrPath) -> None:
        """Write the context, the background and the answers to one file, for `fastfca.load` or `fastfca explore`.

        Raises:
            InputError: `path` cannot be written.
        """
        save_archive(self._to_archive(), path)

    @property
    def _table(self) -> CrossTable:
        return self._context._table

    @cached_property
    def _queue(self) -> _QuestionQueue:
        with start_job("Finding the next question", _MEMORY_HINT) as job:
            basis = compute_canonical_basis(job, self._table.rows, 0, self._background)
            return _QuestionQueue(basis, _argsort_lectic(basis.premises, self._table.attribute_order))

    def _set_context(self, context: Context) -> None:
        self._context = context
        vars(self).pop("_queue", None)

    def _require_question(self) -> Question:
        question = self.question
        if question is None:
            raise InputError("the exploration is complete, so there is no question to answer")
        return question

    def _find_contradiction(self, question: Question, attribute_indices: Array) -> str | None:
        """Return why an object with these attributes cannot refute the question, or None if it can."""
        attributes = self._table.attributes
        names = set(attributes.to_ids(attribute_indices))
        if missing_names := [name for name in question.premise if name not in names]:
            return f"it lacks {format_attribute_set(missing_names)} of the premise"
        if names.issuperset(question.conclusion):
            return f"it has the whole conclusion {format_attribute_set(question.conclusion)}"
        basis, order = self._queue
        accepted_indices = order[: self._accepted_count]
        accepted = Implications(
            basis.premises.take_rows(accepted_indices), basis.conclusions.take_rows(accepted_indices)
        )
        for kind, implications in (("background", self._background), ("accepted", accepted)):
            if implications is None:
                continue
            index = implications.find_violated(attribute_indices)
            if index is not None:
                return f"it contradicts the {kind} implication {implications.format_implication(index, attributes)}"
        return None

    def _has_same_start(self, other: Exploration) -> bool:
        """Whether both began with the same context and background."""
        has_same_background = self._list_background_sides() == other._list_background_sides()
        return has_same_background and self._build_initial_context() == other._build_initial_context()

    def _list_background_sides(self) -> list[list[list[int]]]:
        return [list(side.iter_rows()) for side in self._background or ()]

    def _build_initial_context(self) -> Context:
        """The objects' names are text, since a counterexample's name may have made them so."""
        objects = self._context.objects
        initial_objects = objects[: len(objects) - len(self._rejection_points)]
        return Context(self._context.select(initial_objects), objects=map(str, initial_objects))

    def _to_archive(self) -> Archive:
        incidence = self._table.to_incidence()
        return pack_exploration(
            ExplorationState(incidence, self._background, self._accepted_count, self._rejection_points)
        )

    def __getstate__(self) -> bytes:
        return serialize_archive(self._to_archive())

    def __setstate__(self, state: object) -> None:
        vars(self).update(vars(restore_pickled(state, load_exploration)))

    def __repr__(self) -> str:
        accepted = format_count(self._accepted_count, "accepted implication")
        counterexamples = format_count(len(self._rejection_points), "counterexample")
        open_count = len(self._queue.order) - self._accepted_count
        status = format_count(open_count, "open question") if open_count else "complete"
        return f"<Exploration: {accepted}, {counterexamples}, {status}>"


def load_exploration(archive: Archive) -> Exploration:
    state = unpack_exploration(archive)
    exploration = Exploration(Context(state.incidence))
    if state.background is not None:
        validate_background(state.background, exploration._table)
    exploration._background = state.background
    if state.accepted_count > len(exploration._queue.order):
        raise ValueError("more implications are accepted than hold")
    exploration._accepted_count = state.accepted_count
    exploration._rejection_points = state.rejection_points
    return exploration


def _append_name(objects: Vocabulary, name: Id) -> Vocabulary:
    if not is_one_id(name) or name is None or not str(name).strip():
        raise InputError(f"the name of a counterexample must be non-empty text or an integer, not {format_value(name)}")
    new_object = Vocabulary.from_ordered([name], "counterexample")
    if len(objects) == 0:
        return new_object
    # A textual name among numbered objects makes all names text.
    extended, _ = new_object.convert_type(objects).extend(new_object, "object")
    if len(extended) == len(objects):
        raise InputError(f"there is already an object {format_value(name)}", hint="Give the counterexample a new name")
    return extended


def _argsort_lectic(sets: Csr, attribute_order: Array) -> Array:
    """Of two sets, the later has the first attribute in `attribute_order` on which they differ."""
    bytes_per_set = sets.column_count // 8 + 1
    bits = np.argsort(attribute_order)[sets.indices]
    keys = np.zeros((sets.row_count, bytes_per_set), np.uint8)
    np.bitwise_or.at(keys, (expand_row_indices(sets.indptr), bits // 8), (128 >> bits % 8).astype(np.uint8))
    return np.argsort(keys.view(f"S{bytes_per_set}").ravel())
