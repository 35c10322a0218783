"""The fast exact method, for tasks in which each rule acts on each example by itself.

Rules are tried in order of cost until none can be cheap enough to improve on the best score.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache

from surgical_autonomy.learning import syntax
from surgical_autonomy.learning.bias import Head
from surgical_autonomy.learning.choice import choose_best, choose_briefly
from surgical_autonomy.learning.frames import Frame, Position, Tables, Types, Values
from surgical_autonomy.learning.search import Hypothesis, Rule, Search
from surgical_autonomy.learning.shortlist import Shortlist, Slots
from surgical_autonomy.learning.space import Path, Space, blemish, make_rule
from surgical_autonomy.learning.syntax import Literal, PlainLiteral, PlainRule, Signature
from surgical_autonomy.learning.values import Task
from surgical_autonomy.learning.worlds import NotDirectError, Roles, build_worlds

_Body = tuple[Literal, ...]
# Rules of one cost by the slots that they fire on. A listed candidate carries its own text.
_Found = dict[int, list[tuple[Head, _Body, str | None]]]


class DirectMethod:
    """Raises `NotDirectError`, at any time, if the task does not suit it."""

    def __init__(self, task: Task, space: Space, search: Search) -> None:
        self._task, self._space, self._search = task, space, search
        self._listed: dict[int, list[tuple[str, PlainRule]]] = defaultdict(list)
        for text, cost in task.candidates:
            if (rule := syntax.plain_rule(text)) is None:
                raise NotDirectError
            self._listed[cost].append((text, rule))
        listed = [rule for rules in self._listed.values() for _, rule in rules]
        self._worlds = build_worlds(task, _roles(listed, space), search)
        self._slots = Slots([len(world.wanted) for world in self._worlds])
        literals = {literal for rule in listed for literal in rule.body}
        shapes = {each.shape for each in literals} | {form.shape for form in space.forms}
        self._tables = Tables(self._worlds, shapes)
        self._type_at = self._add_types(literals)
        self._frames: dict[tuple[Head, Literal | None, Types], Frame] = {}
        self._evaluated: dict[int, _Found] = {}
        self._fired: dict[Rule, int] = {}

    def solve(self, examples: Sequence[int], any_will_do: bool = False) -> Hypothesis | None:
        chosen = {index: self._task.examples[index] for index in examples}
        live = {index: each for index, each in chosen.items() if not self._worlds[index].impossible}
        lost = [each.penalty for i, each in chosen.items() if each.positive and i not in live]
        if None in lost:
            return None
        max_cost = self._task.limits.max_penalty
        shortlist = Shortlist(live, self._slots)
        choice = choose_briefly(shortlist, max_cost, self._search, self._offer)
        for cost in sorted(self._space.costs() | set(self._listed)):
            if cost >= choice.score or cost > max_cost or (any_will_do and choice.score < math.inf):
                break
            self._search.stage = f"trying rules of cost {cost}"
            if found := list(self._useful_rules(cost, shortlist, choice.score)):
                self._fired.update(found)
                shortlist.extend(found, self._search)
                choice = choose_briefly(shortlist, max_cost, self._search, self._offer, choice)
        if not choice.proven and not (any_will_do and choice.score < math.inf):
            self._search.stage = f"choosing among {len(shortlist.rules):,} rules"
            choice = choose_best(shortlist, max_cost, self._search, self._offer, choice)
        if choice.score == math.inf:
            return None
        return Hypothesis(int(choice.score) + sum(filter(None, lost)), tuple(choice.rules))

    def missed(self, rules: Sequence[Rule]) -> set[int]:
        fired = 0
        for rule in rules:
            fired |= self._fired[rule]
        bits = f"{fired:0{self._slots.count}b}"[::-1]
        return {
            index
            for index, wanted in enumerate(self._slots.wanted)
            if self._task.examples[index].positive
            == (
                self._worlds[index].impossible
                or bits[index] == "1"
                or "0" in bits[wanted.start : wanted.stop]
            )
        }

    def _offer(self, rules: list[Rule]) -> None:
        self._search.offer(rules, self.missed(rules))

    def _useful_rules(
        self, cost: int, shortlist: Shortlist, bound: float
    ) -> Iterator[tuple[Rule, int]]:
        """The best-looking rule for each useful way to fire."""
        if cost not in self._evaluated:
            self._evaluated[cost] = self._evaluate_listed(cost)
        found: _Found = defaultdict(list, {k: list(v) for k, v in self._evaluated[cost].items()})
        is_promising = cache(lambda fired: shortlist.is_promising(fired, cost))
        for head in self._space.heads_at(cost):
            self._generate(head, cost - head.cost, is_promising, found)
        for fired, ways in found.items():
            self._search.tick()
            if shortlist.is_useful(fired, cost, bound):
                ways.sort(key=lambda way: blemish(way[0].atoms, way[1]))
                for head, body, text in ways:
                    if text or self._space.allows(head, body):
                        rule = make_rule(head, body)
                        yield Rule(cost, rule.blemish, text or rule.text), fired
                        break

    def _generate(
        self, head: Head, length: int, is_promising: Callable[[int], bool], found: _Found
    ) -> None:
        """Add the rules with this head and body length, but for those a shorter rule outdoes."""
        space, tick = self._space, self._search.tick
        watched = {f.shape for f in space.forms if space.bias.watches(f.shape, f.negated)}

        def grow(frame: Frame, body: _Body, path: Path, rows: int, fired: int) -> None:
            node, closing = path[-1], len(body) == length - 1
            tick()
            if not is_promising(fired) or space.is_hopeless(head, body, node):
                return
            widened = {node.types: rows}
            for literal, child in space.steps(path, closing):
                types = child.types
                if types not in widened:
                    widened[types] = frame.widen(rows, node.types, types)
                kept = widened[types] & frame.mask(literal, types)
                optional = literal.shape not in watched
                if not kept or (optional and kept == rows and child.bound == node.bound):
                    continue
                narrower = frame.fired(kept, types)
                if not closing:
                    grow(frame, (*body, literal), (*path, child), kept, narrower)
                elif not (optional and narrower == fired and node.safe):
                    found[narrower].append((head, (*body, literal), None))

        root = space.root(head)
        starts: list[tuple[_Body, Path]] = [((), root)]
        if not head.atoms:
            starts = [((first,), (*root, node)) for first, node in space.steps(root, length == 1)]
        for body, path in starts:
            tick()
            if not space.is_hopeless(head, body, path[-1]):
                frame, rows = self._start(head, body, path[-1].types)
                fired = frame.fired(rows, path[-1].types)
                if len(body) < length:
                    grow(frame, body, path, rows, fired)
                elif path[-1].safe:
                    found[fired].append((head, body, None))

    def _evaluate_listed(self, cost: int) -> _Found:
        found: _Found = defaultdict(list)
        for text, rule in self._listed.get(cost, ()):
            self._search.tick()
            head, body, types = self._numbered(rule)
            frame, rows = self._start(head, body, types)
            for literal in body:
                rows = rows and rows & frame.mask(literal, types)
            if rows:
                found[frame.fired(rows, types)].append((head, body, text))
        return found

    def _numbered(self, rule: PlainRule) -> tuple[Head, _Body, Types]:
        """A listed rule in the terms of a generated one."""
        body = sorted(rule.body, key=lambda literal: not literal.binds)
        kinds = dict.fromkeys(rule.head.names if rule.head else (), "")
        for literal in body:
            if literal.binds:
                for hole, name in enumerate(literal.names):
                    kinds[name] = self._type_at[literal.shape, hole]
        number, types = list(kinds).index, tuple(kinds.values())
        head = Head()
        if rule.head:
            atom = Literal(rule.head.shape, tuple(map(number, rule.head.names)))
            head = Head((atom,), types[: len(set(atom.variables))], (0, 1) if rule.free else None)
        literals = [
            Literal(each.shape, tuple(map(number, each.names)), each.negated) for each in body
        ]
        return head, tuple(literals), types

    def _start(self, head: Head, body: _Body, types: Types) -> tuple[Frame, int]:
        """The frame for a rule, and the rows that its head or first literal leaves."""
        seed = head.atoms[0] if head.atoms else body[0]
        seeded = types[: len(set(seed.variables))]
        key = (head, seed, seeded)
        if key not in self._frames:
            slots = self._seed_slots(head, seed, tuple(types[n] for n in seed.variables))
            self._frames[key] = Frame(self._tables, seed.variables, seeded, slots)
        frame = self._frames[key]
        rows = frame.start if head.atoms else frame.start & frame.mask(seed, seeded)
        return frame, frame.widen(rows, seeded, types)

    def _seed_slots(
        self, head: Head, seed: Literal, types: Types
    ) -> dict[int, tuple[int, list[Values]]]:
        slots: dict[int, tuple[int, list[Values]]] = {}
        if not head.atoms:
            slots = {index: (index, [] if types else [()]) for index in range(len(self._worlds))}
            for values, examples in self._tables.matches[seed.shape] if types else ():
                for index in examples:
                    slots[index][1].append(values)
            return slots
        for index, world in enumerate(self._worlds):
            patterns = [
                (slot, [atom])
                for slot, atom in zip(self._slots.wanted[index], world.wanted, strict=True)
            ]
            if head.bounds != (0, 1):
                patterns.append((index, world.exclusions))
            for slot, atoms in patterns:
                instances = (
                    self._tables.instances(seed.shape, types, index, each) for each in atoms
                )
                slots[slot] = index, [values for each in instances for values in each]
        return slots

    def _add_types(self, listed: Iterable[PlainLiteral]) -> dict[Position, str]:
        """Listed rules declare no types, so holes that share a value are given one type."""
        forms = self._space.forms
        declared = [form.types for form in forms] + [head.types for head in self._space.heads]
        for name in {kind for types in declared for kind in types}:
            holes = (
                (f, hole) for f in forms if f.binds for hole, k in enumerate(f.types) if k == name
            )
            self._tables.add_type(name, [(form.shape, hole) for form, hole in holes])
        groups: list[tuple[set[str], list[Position]]] = []
        binding = (each for each in listed if each.binds)
        for position in sorted(
            {(each.shape, i) for each in binding for i in range(len(each.names))}
        ):
            values, positions = self._tables.values_at(position), [position]
            for group in [group for group in groups if group[0] & values]:
                groups.remove(group)
                values, positions = values | group[0], positions + group[1]
            groups.append((values, positions))
        for index, (_, positions) in enumerate(groups):
            self._tables.add_type(f"#{index}", positions)
        return {at: f"#{index}" for index, (_, positions) in enumerate(groups) for at in positions}


def _roles(listed: Sequence[PlainRule], space: Space) -> Roles:
    """What the candidates do with each predicate."""
    roles = Roles(set(), set(), set(), set())

    def note(role: set[Signature], shape: str) -> None:
        if not syntax.is_plain(shape):
            raise NotDirectError
        role.update(filter(None, [syntax.signature(shape)]))

    for plain, free in {(rule.head, rule.free) for rule in listed}:
        if plain:
            note(roles.chosen if free else roles.derived, plain.shape)
    for each, in_rule in {(each, bool(rule.head)) for rule in listed for each in rule.body}:
        note(roles.conditions if in_rule or each.negated else roles.forbidden, each.shape)
    by_use = defaultdict(list)
    for literal in space.pool:
        if not syntax.is_plain(literal.shape):
            raise NotDirectError
        by_use[syntax.signature(literal.shape), literal.negated].append(literal)
    for head in space.heads:
        if len(head.atoms) > 1 or head.bounds == (0, 0):
            raise NotDirectError
        for atom in head.atoms:
            note(roles.chosen if head.bounds == (0, 1) else roles.derived, atom.shape)
    for head in space.heads:
        for (predicate, negated), literals in by_use.items():
            # Only a bias can keep a learned predicate out of some rules' bodies.
            learned = predicate in roles.chosen or predicate in roles.derived
            if not learned or space.bias.may_accept(head, space.pool, literals):
                note(
                    roles.conditions if head.atoms or negated else roles.forbidden,
                    literals[0].shape,
                )
    return roles
