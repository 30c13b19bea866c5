"""One strategy or house rule, translated: an entry point for each of its decisions or hooks."""

import copy
import dis
import hashlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from types import FunctionType
from typing import Any, NamedTuple

from uno_sim.cards.card import Card
from uno_sim.cards.deck import Deck, in_play
from uno_sim.cards.editions import COLOURS, NO_COLOUR, RANKS
from uno_sim.errors import UnoSimError
from uno_sim.jit.cache import linked_entry_point
from uno_sim.jit.hashing import codes_in, function_of, members_of, names_reached
from uno_sim.jit.known import Known
from uno_sim.players.api.base import Configurable
from uno_sim.players.api.house_rule import HouseRule
from uno_sim.players.api.shared import WRITERS
from uno_sim.players.compiler import game, library, operations, prelude
from uno_sim.players.compiler.builder import Inferred, Unreachable
from uno_sim.players.compiler.data import Data, Image
from uno_sim.players.compiler.interpreter import Translator, is_users
from uno_sim.players.compiler.kinds import CARD, COLOUR, RANK, Const, Kind, Number, const
from uno_sim.players.compiler.library import Frame, Workspace, offset_of
from uno_sim.players.simulator.refusal import NEVER_FOUND, Refusal, Slip

OUR_FAULT = "the compiler cannot read this line"
_MOST_WALKS = 50
_HOOKS_ON_ATTRIBUTES = ("__getattr__", "__getattribute__", "__setattr__", "__bool__", "__len__")
_WITH_EFFECTS = frozenset(("print", "open", "input", "write", "info", "debug", "warning"))
# The first three say that no field of the engine's overlaps a user's data.
_METADATA = """
!0 = !{!"uno_sim"}
!1 = !{!"a user's data", !0, i64 0}
!2 = !{!1, !1, i64 0}
!3 = !{!"branch_weights", i32 100000, i32 1}
!4 = !{}
"""


class Body(NamedTuple):
    """The function that the library's loop calls for one decision or hook."""

    text: str
    pieces: tuple[str, ...]  # of the library
    traps: list[Refusal]
    changes_memory: bool
    undoes_actions: bool


class Program:
    """Making one reads the code, and compiles nothing yet.

    Raises:
        Refusal: if machine code could not do exactly what Python does.
    """

    def __init__(self, owner: Configurable, callers: Mapping[int, Callable[..., Any]]) -> None:
        self.owner, self.is_rule = owner, isinstance(owner, HouseRule)
        self._name, self.remembers = type(owner).__name__, bool(owner._memories)
        self.inferred = Inferred()
        self.local_functions: dict[Any, FunctionType] = {}
        self.entry, self.grows, self.steps = "", False, 0
        self.tells_cards_apart: tuple[str, int] | None = None  # a line that has `card is other`
        self.frequent_trap: Refusal | None = None  # one that makes machine code no gain
        self._changed: dict[int, set[str]] = {}
        self._images: dict[Deck, Image] = {}
        _refuse_odd_class(type(owner))
        self.data = Data(owner, self.inferred)
        with in_play(None):
            for _ in range(_MOST_WALKS):
                self.inferred.is_settled, self.inferred.relied_on = True, set()
                self.data.start_walk()
                walks = {key: self._walk(key, caller) for key, caller in callers.items()}
                self.data.keep_what_is_remembered()
                if self.inferred.is_settled:
                    _refuse_vain_lookups(walks.values())
                    if self.tells_cards_apart and self.data.has_twin_cards:
                        reason = "`is` does not compile for these cards. Write `==`"
                        raise Refusal(reason, *self.tells_cards_apart)
                    self.bodies = {key: _body_of(key, each) for key, each in walks.items()}
                    del self.owner, self.data.owner  # a program lives only as long as they do
                    return
        place = next(iter(walks.values())).place
        raise Refusal(
            "a value's type keeps growing, as that of a tuple in a tuple in a tuple", *place
        )

    def _walk(self, key: int, caller: Callable[..., Any]) -> Translator:
        t, self.entry = Translator(self), f"entry {key}"
        try:
            self.data.require_own_deck(t)
            if self.is_rule:
                t.run(caller, operations.SELF, operations.TABLE)
                t.do("ret i64 0")
            else:
                game.ask(t, "is asked")
                step = t.run(prelude.answer, const(caller), operations.SELF, operations.VIEW)
                t.do(f"ret i64 {t.op('and', step.word, 0xFFFF)}")  # so that LLVM sees it is no trap
        except Unreachable:
            pass
        except (Refusal, MemoryError):
            raise
        except Exception as error:  # plain Python can still play it
            raise Refusal(f"{OUR_FAULT} ({error!r})", *t.place) from error
        return t

    def changed_in(self, scope: Mapping[str, Any]) -> set[str]:
        """The globals of a module that the methods of its classes change, or their helpers."""
        if "__builtins__" not in scope or str(scope.get("__name__")).startswith(
            ("uno_sim", "numpy")
        ):
            return set()
        if id(scope) not in self._changed:
            classes = [
                each for each in (*scope.values(), type(self.owner)) if isinstance(each, type)
            ]
            members = [m for cls in classes for n, m in members_of(cls).items() if n != "prepare"]
            methods = [each for each in map(function_of, members) if _belongs_to(each, scope)]
            helpers: list[Any] = [scope.get(name) for name in names_reached(methods, {})]
            functions = [*methods, *(each for each in helpers if _belongs_to(each, scope))]
            self._changed[id(scope)] = {name for f in functions for name in _globals_changed(f)}
        return self._changed[id(scope)]

    def with_data(self, data: Data) -> "Program":
        twin = copy.copy(self)
        twin.data, twin._images = data, {}
        return twin

    def image(self, deck: Deck) -> Image:
        if deck not in self._images:
            self._images[deck] = self.data.image(deck)
        return self._images[deck]

    def address(self, key: int, deck: Deck, known: Known, more: Known | None) -> int:
        """Compiles the entry point, unless the cache has it."""
        body = self.bodies[key]
        own = {
            "Workspace.hook": int(key),
            "Workspace.remembers": int(self.remembers),
            "Workspace.changes_memory": int(body.changes_memory),
            "Workspace.undoes_actions": int(body.undoes_actions),
            "Workspace.fixed_size": 0 if self.grows else len(self.image(deck).fresh),
        }
        loop = "run_hook" if self.is_rule else "answer_lanes"
        name = hashlib.sha256((library.symbol_of(loop) + body.text).encode()).hexdigest()[:24]
        return linked_entry_point(
            f"uno_sim_{name}_{library.own_hash()}",
            self._name,
            {**known, **own},
            more,
            body.text,
            lambda: {library.symbol_of(n): library.piece(n) for n in (loop, *body.pieces)},
        )


def _body_of(key: int, t: Translator) -> Body:
    start = ["%frame = inttoptr i64 %frame_address to ptr"]
    for name, _ in Frame._fields_:  # type: ignore[misc]
        field = f"%frame_{name}" if name in ("memory", "workspace") else f"%{name}"
        start.append(f"{field} = getelementptr i8, ptr %frame, i64 {offset_of(Frame, name)}")
    start += [f"store i64 {int(key)}, ptr %asked", *_read("memory", "%frame_memory")]
    start += _read("workspace", "%frame_workspace")
    for name in ("constants", "scratch", "scratch_size", "memory_size"):
        offset = offset_of(Workspace, name)
        start += [f"%{name}_field = getelementptr i8, ptr %workspace, i64 {offset}"]
        start += _read(name, f"%{name}_field, !invariant.load !4")
    start.append(f"%memory_used = getelementptr i8, ptr %memory, i64 {library.USED}")
    for name in t.variables:
        start += [f"{name} = alloca i64", f"store i64 0, ptr {name}"]
    lines = [
        "define i64 @body(i64 %batch, i64 %frame_address) alwaysinline {",
        *start,
        "br label %b0",
        *map(str, t.blocks),
        "}",
        *t.declarations,
        _METADATA,
    ]
    undoes_actions = t.may_trap_from(t.after_actions)
    return Body("\n".join(lines), tuple(t.library), t.traps, t.changes_memory, undoes_actions)


def _read(name: str, address: str) -> list[str]:
    if name.endswith("_size"):
        return [f"%{name} = load i64, ptr {address}"]
    return [
        f"%{name}_word = load i64, ptr {address}",
        f"%{name} = inttoptr i64 %{name}_word to ptr",
    ]


def _refuse_odd_class(cls: type) -> None:
    """Compiled code reads attributes directly, and runs `__init__` only beforehand."""
    members = members_of(cls)
    for name in (*_HOOKS_ON_ATTRIBUTES, "__init__"):
        function = function_of(members.get(name))
        if isinstance(function, FunctionType) and is_users(function):
            place = function.__code__.co_filename, function.__code__.co_firstlineno
            if name != "__init__":
                raise Refusal(f"a class with `{name}` does not compile", *place)
            if names_reached([function], members) & _WITH_EFFECTS or any(
                _globals_changed(function)
            ):
                raise Refusal("its `__init__` has an effect, and so must run for each game", *place)


def _refuse_vain_lookups(walks: Iterable[Translator]) -> None:
    """A colour, a rank or a card is equal to its name, but a dict takes them for two keys."""
    for keys, key, place in (each for walk in walks for each in walk.lookups):
        has_text = any(kind.cls is str for kind in keys.items)
        has_numbers = any(isinstance(kind, Number) for kind in keys.items)
        pairs = [(key, each) for each in keys.items if not has_numbers]
        pairs += [(each, key) for each in keys.items if not has_text]
        if any(isinstance(text, Const) and _is_name_of(kind, text.value) for kind, text in pairs):
            raise Slip(NEVER_FOUND, *place)


def _is_name_of(kind: Kind, text: Any) -> bool:
    if kind == CARD and isinstance(text, str):
        with suppress(UnoSimError):
            return bool(Card(text))
    named = {COLOUR: (*COLOURS, NO_COLOUR), RANK: tuple(RANKS.values())}.get(kind, ())  # type: ignore[call-overload]
    return isinstance(text, str) and text in named


def _belongs_to(function: Any, scope: Mapping[str, Any]) -> bool:
    return isinstance(function, FunctionType) and function.__globals__ is scope


def _globals_changed(function: FunctionType) -> Iterator[str]:
    """`TABLE[key] = 1` and `TABLE.append(1)` are known by starting where the name does."""
    for code in codes_in(function.__code__):
        named = {}
        for step in dis.get_instructions(code):
            start = step.positions and (step.positions.lineno, step.positions.col_offset)
            is_writer = step.opname in ("LOAD_ATTR", "LOAD_METHOD") and step.argval in WRITERS
            if step.opname == "LOAD_GLOBAL":
                named[start] = step.argval
            elif step.opname == "STORE_GLOBAL":
                yield step.argval
            elif start in named and (is_writer or step.opname in ("STORE_SUBSCR", "DELETE_SUBSCR")):
                yield named[start]
