"""Evaluates rule bodies on all examples at once, as the bits of one large integer.

A slot is something that a rule can do to an example: supply one wanted atom, or spoil the match.
A rule's head, or a constraint's first atom, is its seed. A row is a slot with values for the seed's
variables, and each further variable repeats all rows once for each of its values. A body is then
the AND of its literals, and folding the repeats with OR gives the slots that it fires on.
"""

import math
import operator
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from surgical_autonomy.learning import syntax
from surgical_autonomy.learning.bits import pack
from surgical_autonomy.learning.syntax import Literal
from surgical_autonomy.learning.worlds import NotDirectError, World

MAX_BITS = 1 << 27
MAX_CACHED_BITS = 1 << 32

Types = tuple[str, ...]
Position = tuple[str, int]
Values = tuple[str, ...]

_RELATIONS = {
    **dict.fromkeys(("=", "=="), operator.eq),
    **dict.fromkeys(("!=", "<>"), operator.ne),
    **{"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge},
}


class Tables:
    """The truth of each shape in each example. Each example numbers its own values of a type."""

    def __init__(self, worlds: Sequence[World], shapes: Iterable[str]) -> None:
        self.count = len(worlds)
        self.cached_bits = 0
        self.numbers: dict[str, list[dict[str, int]]] = {}
        self.sizes: dict[str, int] = {}
        self._tables: dict[tuple[str, Types], NDArray[np.bool_]] = {}
        holders = defaultdict(list)
        for index, world in enumerate(worlds):
            for atom in world.atoms:
                holders[atom].append(index)
        by_predicate = defaultdict(list)
        for atom in sorted(holders):
            by_predicate[syntax.signature(syntax.escaped(atom))].append(atom)
        self.matches: dict[str, list[tuple[Values, list[int]]]] = {
            shape: [
                (values, holders[atom])
                for atom in by_predicate[syntax.signature(shape)]
                if (values := syntax.match(shape, atom)) is not None
            ]
            for shape in shapes
            if not syntax.comparison(shape)
        }

    def values_at(self, position: Position) -> set[str]:
        return {values[position[1]] for values, _ in self.matches[position[0]]}

    def add_type(self, name: str, positions: Iterable[Position]) -> None:
        """A variable of this type ranges over the values that occur in these holes."""
        holders: dict[str, set[int]] = defaultdict(set)
        for shape, hole in positions:
            for values, examples in self.matches[shape]:
                holders[values[hole]].update(examples)
        numbers: list[dict[str, int]] = [{} for _ in range(self.count)]
        for value in sorted(holders):
            for example in holders[value]:
                numbers[example][value] = len(numbers[example])
        self.numbers[name] = numbers
        self.sizes[name] = max([1, *map(len, numbers)])

    def numbered(self, example: int, types: Types, values: Values) -> list[int] | None:
        try:
            return [self.numbers[kind][example][v] for kind, v in zip(types, values, strict=True)]
        except KeyError:
            return None

    def table(self, shape: str, types: Types) -> NDArray[np.bool_]:
        """Indexed by the example, and then by the number of the value in each hole."""
        if (shape, types) not in self._tables:
            extent = (self.count, *(self.sizes[kind] for kind in types))
            _require_room(math.prod(extent))
            table = np.zeros(extent, bool)
            if sides := syntax.comparison(shape):
                table |= self._compare(sides, types)
            cells = [
                (example, *numbers)
                for values, examples in self.matches.get(shape, ())
                for example in examples
                if (numbers := self.numbered(example, types, values)) is not None
            ]
            if cells:
                table[tuple(np.array(cells).T)] = True
            self._tables[shape, types] = table
        return self._tables[shape, types]

    def _compare(self, sides: tuple[str, str, str], types: Types) -> Any:
        left, relation, right = sides
        values = {value for kind in types for each in self.numbers[kind] for value in each}
        terms: dict[str, Any] = {v: syntax.term(v) for v in (values | {left, right}) - {"{}"}}
        order = {term: rank for rank, term in enumerate(sorted(set(terms.values())))}
        ranks = {value: order[term] for value, term in terms.items()}
        holes: list[Any] = []
        for kind in types:
            column = np.zeros((self.count, self.sizes[kind]), int)
            for example, numbers in enumerate(self.numbers[kind]):
                column[example, : len(numbers)] = [ranks[value] for value in numbers]
            holes.append(column)
        if len(holes) == 2:
            holes = [holes[0][:, :, None], holes[1][:, None, :]]
        operands = [holes.pop(0) if side == "{}" else ranks[side] for side in (left, right)]
        return _RELATIONS[relation](*operands)

    def instances(self, shape: str, types: Types, example: int, pattern: str) -> Iterator[Values]:
        """The values for a shape's holes that make it the atom `pattern`, which may hold `_`."""
        if not syntax.has_wildcard(pattern):
            if (found := syntax.match(shape, pattern)) is not None:
                yield found
            return
        _require_room(1024 * math.prod(self.sizes[kind] for kind in types))
        for values in product(*(self.numbers[kind][example] for kind in types)):
            if syntax.match(syntax.escaped(pattern), shape.format(*values)) is not None:
                yield values


class Frame:
    """The rows of one seed. `slots` gives each slot's example and its values for the seed."""

    def __init__(
        self,
        tables: Tables,
        seed: tuple[int, ...],
        types: Types,
        slots: Mapping[int, tuple[int, Iterable[Values]]],
    ) -> None:
        self._tables = tables
        self._seeded = len(types)
        self._masks: dict[tuple[Literal, Types], int] = {}
        self._folds: dict[Types, list[tuple[int, int]]] = {}
        hole_types = tuple(types[number] for number in seed)
        firsts = [seed.index(number) for number in range(len(types))]
        cells = []
        for slot, (example, instances) in slots.items():
            layer = 0
            for values in instances:
                numbers = tables.numbered(example, hole_types, values)
                if numbers is not None and numbers == [numbers[firsts[each]] for each in seed]:
                    cells.append((layer, slot, example, *(numbers[hole] for hole in firsts)))
                    layer += 1
        layers, places, *columns = np.array(cells, int).reshape(-1, 3 + len(types)).T
        self.offset = int(places.min()) if cells else 0
        self._slots = int(places.max(initial=0)) + 1 - self.offset
        self._rows = (int(layers.max(initial=0)) + 1) * self._slots
        rows = layers * self._slots + places - self.offset
        self._columns = np.zeros((len(columns), self._rows), int)
        self._columns[:, rows] = columns
        self.start = pack(np.bincount(rows, minlength=1) > 0)

    def mask(self, literal: Literal, types: Types) -> int:
        """The rows in which a literal holds, in a rule whose variables have these types."""
        mask = self._masks.get((literal, types))
        if mask is None:
            needed = types[: max(self._seeded, max(literal.variables, default=0) + 1)]
            if needed != types:
                mask = self.widen(self.mask(literal, needed), needed, types)
            else:
                mask = self._evaluate(literal, types)
            self._tables.cached_bits += mask.bit_length()
            if self._tables.cached_bits > MAX_CACHED_BITS:
                raise NotDirectError
            self._masks[literal, types] = mask
        return mask

    def widen(self, rows: int, types: Types, wider: Types) -> int:
        """Repeat rows for the variables that `wider` has beyond `types`."""
        width, goal = self._width(types), self._width(wider)
        while width < goal:
            rows |= rows << min(width, goal - width)
            width *= 2
        return rows

    def folds(self, types: Types) -> list[tuple[int, int]]:
        """For each halving that leads from rows to slots, its shift and its mask."""
        if types not in self._folds:
            folds, repeats = [], self._width(types) // self._slots
            while repeats > 1:
                repeats = (repeats + 1) // 2
                folds.append((repeats * self._slots, (1 << repeats * self._slots) - 1))
            self._folds[types] = folds
        return self._folds[types]

    def fired(self, rows: int, types: Types) -> int:
        for shift, low in self.folds(types):
            rows = rows >> shift | rows & low
        return rows << self.offset

    def _width(self, types: Types) -> int:
        width = self._rows * math.prod(self._tables.sizes[kind] for kind in types[self._seeded :])
        _require_room(width)
        return width

    def _evaluate(self, literal: Literal, types: Types) -> int:
        self._width(types)
        sizes = [self._tables.sizes[kind] for kind in types[self._seeded :]]
        axes = [np.arange(size).reshape(-1, *[1] * (at + 1)) for at, size in enumerate(sizes)]
        examples, values = self._columns[0], [*self._columns[1:], *axes]
        table = self._tables.table(literal.shape, tuple(types[n] for n in literal.variables))
        truth = np.empty((*sizes[::-1], self._rows), bool)
        truth[...] = table[(examples, *(values[n] for n in literal.variables))] != literal.negated
        return pack(truth)


def _require_room(bits: int) -> None:
    if bits > MAX_BITS:
        raise NotDirectError
