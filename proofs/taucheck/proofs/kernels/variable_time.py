"""Follows code whose branches and addresses depend on the data, so that its values can still be proved.

A look-up becomes a polynomial in the bits of its index. The two ways from a branch are run until they meet,
and each word that differs becomes a choice between its two values. Both steps are exact.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import reduce

from taucheck.proofs.kernels.algebra import Forms
from taucheck.proofs.kernels.claims import Words
from taucheck.proofs.machine.executor import Machine, State
from taucheck.proofs.machine.flags import Flags
from taucheck.proofs.machine.memory import INDEXES, Dependence, Fork, Unsupported
from taucheck.proofs.machine.narrow import MOST_ATOMS, Atom, Narrow, above, coefficients, substitute
from taucheck.proofs.machine.words import LAYOUT, Graph, Op, Value, Word, positions

MOST_BRANCHES = 10_000
DEEPEST = 300
"""How many branches may be open at once: one for each bit, in a loop that ends when its word is 0."""
SHORT = 8
_APART = "is a branch on the data whose two ways do not meet again soon enough"
Place = tuple[Value, Value]
"""An instruction's address, and the stack pointer."""


@dataclass(slots=True)
class _Either(Flags):
    condition: Value
    if_set: Flags
    if_clear: Flags

    def get(self, g: Graph, flag: str) -> Value:
        return g.select(self.condition, self.if_set.get(g, flag), self.if_clear.get(g, flag))


@dataclass
class _Given:
    """Simplifies words, from `floor` on, where some atoms and some words have these values."""

    narrow: Narrow
    atoms: dict[Atom, int]
    values: dict[Value, Value]
    floor: int
    _seen: dict[Word, None] = field(default_factory=dict)

    def __call__(self, value: Value) -> Value:
        words = above([value], self._seen, self.floor)
        self._seen.update(dict.fromkeys(words))
        for word in {value, *words, *(x for each in words for x in (each.x, each.y))}:
            if isinstance(word, Word) and (unknown := word.may ^ word.must).bit_count() == 1:
                atom, flip = self.narrow.source(word, unknown.bit_length() - 1)
                if atom in self.atoms:
                    self.values[word] = word.may if self.atoms[atom] ^ flip else word.must
        return substitute(self.narrow.g, words, self.values).get(value, value)


@dataclass(eq=False)
class _Stretch:
    """A run up to the next branch on data, or to the return."""

    start: State
    taken: dict[Word, int]
    at_branch: bool
    """Whether it begins with the branch that sets it apart."""
    trace: list[Place]
    end: State
    fork: Word | None


class Follower:
    def __init__(self, machine: Machine, forms: Forms, leaks: dict[int, Dependence]):
        self.machine, self.g, self.forms, self.narrow = machine, machine.g, forms, machine.memory.narrow
        self.leaks = leaks
        """By the instruction's address, in the order in which they were met."""
        self._meetings = 0
        self._open: list[Value] = []
        self._tables: dict[tuple[Value, ...], list[tuple[int, Value]]] = {}
        machine.memory.indexed = self

    def call(self, entry: int, arguments: Words) -> Value:
        machine = self.machine
        machine.enter(arguments)
        machine.next = self.g.place = entry
        with machine.placing():
            while condition := self._advance():
                self._rejoin(condition)
            return machine.leave()

    def _plain(self, value: Value, forms: Forms) -> Value:
        """The same value, made again from its affine form if that is short, so that what cancels is gone."""
        g, (terms, constant) = self.g, forms.of(value)
        if len(terms) > SHORT:
            return value
        return reduce(g.xor, [constant, *(g.and_(g.shift(x, by), mask) for (x, by), mask in terms.items())])

    # Addresses

    def _candidates(self, verb: str, pointer: Word) -> tuple[list[Atom], Words]:
        leak = Dependence(f"{verb} {INDEXES}", pointer)
        if pointer.taint != LAYOUT:
            self.leaks.setdefault(self.g.place, leak)
        if not (atoms := self.narrow.atoms(pointer)):
            raise Unsupported(f"{leak}, and not through {MOST_ATOMS} bits or fewer")
        return atoms, list(self.narrow.rows(pointer))

    def load(self, pointer: Word, size: int, alignment: int) -> Words:
        g, (atoms, places) = self.g, self._candidates("reads", pointer)
        entries = {place: self.machine.memory.load(place, size, alignment) for place in dict.fromkeys(places)}
        loaded = []
        for column in zip(*map(entries.__getitem__, places), strict=True):
            if column not in self._tables:
                plain = (self._plain(value, self.forms) for value in coefficients(list(column), g.xor))
                self._tables[column] = [(n, value) for n, value in enumerate(plain) if value != 0]
            terms = (g.select(self.narrow.monomial(atoms, n), value, 0) for n, value in self._tables[column])
            loaded.append(reduce(g.xor, [0, *terms]))
        return loaded

    def store(self, pointer: Word, size: int, values: Words, alignment: int) -> None:
        g, memory, (atoms, places) = self.g, self.machine.memory, self._candidates("writes", pointer)
        floor = min(bit.index for atom in atoms if isinstance(bit := g.bit(*atom), Word))
        for row, place in enumerate(places):
            present = coefficients([int(n == row) for n in range(len(places))], int.__xor__)
            here = reduce(g.xor, (self.narrow.monomial(atoms, n) for n, bit in enumerate(present) if bit))
            given = _Given(self.narrow, {atom: row >> j & 1 for j, atom in enumerate(atoms)}, {}, floor)
            pairs = zip(values, memory.load(place, size, alignment), strict=False)
            memory.store(place, size, [g.select(here, given(new), old) for new, old in pairs], alignment)

    # Branches

    def _advance(self, trace: list[Place] | None = None, most: int = -1) -> Word | None:
        """Run up to a branch on data and give its condition; or for `most` instructions; or to the return."""
        machine, places = self.machine, [] if trace is None else trace

        def visit(address: int) -> bool:
            places.append((address, machine.stack_pointer()))
            return len(places) == most + 1

        try:
            machine.run({}, None if trace is None else visit)
        except Fork as fork:
            self.leaks.setdefault(self.g.place, fork)
            machine.next = self.g.place
            return fork.word
        if machine.next is machine.caller:
            places.append((machine.caller, machine.stack_pointer()))
        return None

    def _stretch(self, start: State, taken: dict[Word, int], *, at_branch: bool) -> _Stretch:
        trace: list[Place] = []
        self._resume(start, taken)
        fork = self._advance(trace)
        return _Stretch(start, taken, at_branch, trace, self.machine.save(), fork)

    def _resume(self, state: State, taken: dict[Word, int]) -> None:
        self.machine.restore(state)
        self.machine.taken = taken

    def _rejoin(self, condition: Word) -> None:
        """From a branch, leave the machine where its two ways meet."""
        outer, here, floor = self.machine.taken, self.machine.save(), self.g.size
        self._open.append(here.next)
        ways = [self._stretch(here, outer | {condition: value}, at_branch=True) for value in (0, 1)]
        self._resume(self._meet(condition, ways, floor), outer)
        self._open.pop()

    def _meet(self, condition: Word, ways: list[_Stretch], floor: int) -> State:
        """The words from `floor` on are those that the ways have made."""
        self._meetings += 1
        if self._meetings > MOST_BRANCHES or len(self._open) > DEEPEST:
            raise Unsupported(_APART)
        while ways[0].trace[-1] != ways[1].trace[-1]:
            first, second = (way.fork for way in ways)
            if first and second and self.narrow.source(first, 0)[0] == self.narrow.source(second, 0)[0]:
                return self._meet_after(first, condition, ways, floor)
            way = min(ways, key=self._lateness)
            if way.fork is None:
                raise Unsupported(_APART)
            self._resume(way.end, way.taken)
            self._rejoin(way.fork)
            ways[ways.index(way)] = self._stretch(self.machine.save(), way.taken, at_branch=False)

        # They meet where their traces' common end begins.
        tails = (way.trace[:0:-1] if way.at_branch else way.trace[::-1] for way in ways)
        same = [x == y for x, y in zip(*tails, strict=False)]
        common, states = [*same, False].index(False), []
        for way in ways:
            self._resume(way.start, way.taken)
            self._advance([], len(way.trace) - common)
            states.append(self.machine.save())
        return self._merged(condition, floor, *states)

    def _meet_after(self, later: Word, condition: Word, ways: list[_Stretch], floor: int) -> State:
        """A compiler has copied the next branch into both ways. Deciding that first lets them meet."""
        outer = {word: value for word, value in ways[0].taken.items() if ways[1].taken.get(word) == value}
        flip, joined = self.narrow.source(later, 0)[1], []
        self._open.append(ways[0].end.next)
        for value in (0, 1):
            decided = {
                way.fork: value ^ flip ^ self.narrow.source(way.fork, 0)[1] for way in ways if way.fork
            }
            onward = [self._stretch(way.end, way.taken | decided, at_branch=True) for way in ways]
            state = self._meet(condition, onward, floor)
            joined.append(self._stretch(state, outer | decided, at_branch=False))
        state = self._meet(later, joined, floor)
        self._open.pop()
        return state

    def _lateness(self, way: _Stretch) -> tuple[bool, bool, int, int]:
        """The way that lags is likely at a new branch, in a callee, or at the lower address."""
        address, stack = way.trace[-1]
        found = self.machine.memory.locate(stack)
        number = address if isinstance(address, int) else 0
        return way.fork is None, address in self._open, found[1] if found else 0, number

    def _merged(self, condition: Word, floor: int, clear: State, set_: State) -> State:
        memory, choose = self.machine.memory, self._chooser(condition, floor)
        contents = {}
        for name, (words, epoch) in clear.contents.items():
            others, other_epoch = set_.contents[name]
            merged = {
                i: choose(
                    words[i] if i in words else memory.junk(name, i, epoch),
                    others[i] if i in others else memory.junk(name, i, other_epoch),
                )
                for i in words.keys() | others.keys()
                if words.get(i) != others.get(i)
            }
            contents[name] = (
                words | merged,
                epoch if epoch == other_epoch else f"at step {self.machine.steps}",
            )
        registers = [
            x if x == y else choose(x, y) for x, y in zip(clear.registers, set_.registers, strict=True)
        ]
        flags = clear.flags if clear.flags is set_.flags else _Either(condition, set_.flags, clear.flags)
        return State(clear.next, registers, flags, contents)

    def _chooser(self, condition: Word, floor: int) -> Callable[[Value, Value], Value]:
        """Each way is simplified by what its condition says.

        So a way that is taken only when some word is 0 vanishes if it is a shortcut, which changes nothing.
        """
        g, (atom, flip) = self.g, self.narrow.source(condition, 0)
        if_set = _Given(self.narrow, {atom: 1 ^ flip}, {}, condition.index)
        if_zero = self._if_zero(atom[0])
        made, since_zero = Forms(floor), Forms(if_zero.floor if if_zero else floor)

        def choose(clear: Value, set_: Value) -> Value:
            change = g.xor(clear, set_)
            if if_zero and self._plain(if_zero(change), since_zero) == 0:
                return set_ if flip else clear
            change = self._plain(if_set(self._plain(change, made)), made)
            return g.xor(clear, g.select(condition, change, 0))

        return choose

    def _if_zero(self, test: Word) -> _Given | None:
        """What follows from `test`, if it says that a word is 0."""
        if test.op is not Op.LESS or test.y != 1:
            return None
        g = self.g
        pending: list[tuple[Value, int, int]] = [(test, 0, 1)]
        atoms: dict[Atom, int] = {}
        values: dict[Value, Value] = {}
        while pending:
            holder, position, value = pending.pop()
            if not isinstance(holder, Word) or not (holder.may ^ holder.must) >> position & 1:
                continue
            (word, i), flip = self.narrow.source(holder, position)
            if (word, i) in atoms:
                continue
            value = atoms[word, i] = value ^ flip
            if word.op is Op.LESS and word.y == 1 and value:
                x, y = word.x.x, word.x.y
                zeros = [word.x, g.xor(x, y), g.xor(y, x)] if word.x.op is Op.SUB else [word.x]
                values |= {zero: 0 for zero in zeros if isinstance(zero, Word)}
                pending += ((zero, j, 0) for zero in zeros for j in range(64))
            elif word.op is Op.OR and not value:
                pending += (word.x, i, 0), (word.y, i, 0)
            elif (
                word.op is Op.SHIFT
                and word.x.op is Op.MUL
                and word.x.x.may == 1
                and isinstance(word.x.y, int)
            ):
                pending.append((word.x.x, 0, value))  # a bit that was spread
        for word in {word for word, _ in atoms}:
            if all((word, i) in atoms for i in positions(word.may ^ word.must)):
                values[word] = word.must | sum(atoms[word, i] << i for i in positions(word.may ^ word.must))
        floor = min(word.index for word in values if isinstance(word, Word))
        return _Given(self.narrow, atoms, values, floor)
