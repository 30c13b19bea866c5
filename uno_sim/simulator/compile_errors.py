"""Turns the compiler's account of a strategy that does not compile into a few useful lines.

Numba's account runs to a hundred lines, from the outermost call to the innermost and back. The
innermost reason and the user's line nearest to it are enough, with what to write if that is known.
"""

import dis
import linecache
import re
from pathlib import Path
from typing import Any

from uno_sim.jit.hashing import function_of, is_core

_PACKAGE = Path(__file__).parents[1]
_PLACE = re.compile(r'File "(.+?)", line (\d+):|During: .* at (.+?) \((\d+)\)')
# How Numba's names for things read to somebody who has not met Numba.
_PLAINER = {
    r"\x1b\[[\d;]*m|<iv=[^>]*>|_?uno_sim_[0-9a-f]{8,}|_[0-9a-f]{8,}\b| (at 0x)?[0-9a-f]{12,}": "",
    r"No implementation of function .* found for signature:\s*>>> (.*)": r"there is no \1",
    r"(?:Function|type)\(<(?:built-in function|function|class) '?([\w.<>]+?)'?>\)": r"\1",
    r"Literal\[\w+\]\((.*?)\)": r"\1",
    r"(?:UniTuple|Tuple)\(": "tuple(",
    r"OptionalType\((\w+)\)": r"\1 or None",
    r"Module\(<module '([\w.]+)'.*?>\)": r"\1",
    r"make_function\(.*\) with": "a local function with",
    r"(Cannot cast .*?): %.*": r"\1",
    r"\bunicode_type\b": "str",
    r"\b(int|float)64\b": r"\1",
}
# What to write, by a sign in the reason or in the user's line. The first that fits is given.
_ADVICE = {
    "declare it as a float": "Write `memory(0.0)`, annotated `float`.",
    r"yield in a closure|\.<genexpr>": "Put square brackets round the generator expression.",
    "local function with|Cannot capture": "Make it a method, or a lambda with no default values.",
    r"\bsuper\b": "Call the parent's method by name: `Parent.lay(self, view)`.",
    r"\.rules\.\w+ *[-+*]?=[^=]": "The rules cannot be changed during play.",
    "setattr": ("Declare what it remembers in the class, as in `seen: int = memory(0)`."),
    r"setitem\(constant dict|of type constant dict|STORE_GLOBAL": (
        "What is outside the class is a constant. Keep what changes in a `memory(...)`."
    ),
    "Cannot cast str": "Make cards from text outside the class, as constants.",
    r"'_?bits' of type (?:int|Rank|\d)": (
        "A set holds cards, not ranks or colours: try `cards.of_rank(SKIP)` or `of_colour(RED)`."
    ),
    r"\brandom\.": "Use `view.random()` or `view.below(n)`, which keep games repeatable.",
    r"\b(?:str|repr|format)\(|FORMAT_|\bf['\"]": "Compare cards by `card.rank` and `card.colour`.",
    "a card is looked up": "Look up `card.rank` or `card.colour`.",
    "the keys are each text": "Use constants such as RED and SKIP as its keys.",
    r"no (?:eq|ne)\(int, Cards\)": "Ask the set, as in `card in WILDS`.",
    r"no (?:eq|ne)\((?:int, (?:str|[a-zA-Z])|str, int)": (
        'A card is never equal to text. Make the card, as in `card == Card("red 5")`.'
    ),
    "re-entrant|call itself": "Write a loop in place of a function that calls itself.",
    r"\{[^:]* for .* in ": "Write the comprehension with square brackets.",
    "exception_match": "Test for the case beforehand, or write `except Exception`.",
    "IMPORT_NAME": "Import at the top of the file.",
    r"getitem\(Cards": "A set of cards has no order: loop over it, or take `list(cards)[0]`.",
    "imprecise type": "Fill the list as it is made: `[card for card in view.hand if ...]`.",
    "unify": "A variable, or what a method returns, must keep to one type.",
    "Untyped global name": "Work out a table of numbers in `prepare`, which is plain Python.",
}
_WAY_OUT = (
    "Only part of Python compiles. To run it as plain Python, remove `compiled = True` from its "
    "class, or give the player `compiled: false`."
)
_A_CARD = "a Card, Cards or a list of cards"
_A_COLOUR = "RED, YELLOW, GREEN or BLUE, which `uno_sim` exports"
_A_SCORE = "one number, such as `100 * first + second` to rank by two things"
_ANSWERS = {
    "lay": _A_CARD,
    "answer_draw": _A_CARD,
    "extend_set": _A_CARD,
    "name_colour": _A_COLOUR,
    "name_roulette": _A_COLOUR,
    **dict.fromkeys(("lay_drawn", "double", "jump_in"), "True or False"),
    "swap": "the number of a seat",
    "score": _A_SCORE,
    "score_colour": _A_SCORE,
    "score_roulette": _A_SCORE,
    "score_swap": _A_SCORE,
}


def cannot_compile(player: str, error: Exception, strategy: Any = None) -> str:
    """The message for a StrategyError: the reason, the user's line, and what to write instead.

    With the `strategy`, it also finds the line of a method that returns the wrong kind of thing.
    """
    account = str(error) or repr(error)
    for pattern, plainer in _PLAINER.items():
        account = re.sub(pattern, plainer, account)
    reason, places = _reason(account), _places(str(error))
    place = next((each for each in places if _is_users(each[0])), None)
    if place is None and (method := _method_asked(places, strategy)):
        reason = f"`{method}` must return {_ANSWERS[method]} ({reason})"
        quoted, advice = _quote(_last_return(getattr(strategy, method, None))), []
    else:
        quoted = _quote(place)
        signs = "\n".join([reason, *(line.partition(": ")[2] for line in quoted)])
        advice = [text for sign, text in _ADVICE.items() if re.search(sign, signs)][:1]
    return "\n".join([f"{player} cannot be compiled: {reason}", *quoted, *advice, _WAY_OUT])


def _reason(account: str) -> str:
    if lookup := re.search(r"a \w+ is looked up, .*", account):  # Numba buries this one
        return lookup[0]
    innermost = re.split(r"Failed in \w+ mode pipeline \(step: [^)]*\)", account)[-1]
    lines = (line.strip() for line in innermost.splitlines())
    reason = next((line for line in lines if line and "Resolution failure" not in line), account)
    return re.sub(r"\.? (?:Raised from|for '[^']*', defined at) .*", "", reason)


def _places(account: str) -> list[tuple[str, int]]:
    """The files and lines that it names, innermost first."""
    found = _PLACE.findall(re.sub(r"\x1b\[[\d;]*m", "", account))
    return [(file or other, int(line or other_line)) for file, line, other, other_line in found]


def _is_users(file: str) -> bool:
    path = Path(file).resolve()
    ours = path.is_relative_to(_PACKAGE) and not path.is_relative_to(_PACKAGE / "strategies")
    return not ours and "numba" not in path.parts[-5:]


def _method_asked(places: list[tuple[str, int]], strategy: Any) -> str | None:
    """The method whose answer our own code failed on: the nearest one that its lines call."""
    for place in places:
        for name in re.findall(r"(?:self|strategy)\.(\w+)\(", _source_near(*place)):
            if name in _ANSWERS and (strategy is None or not is_core(getattr(strategy, name))):
                return name
    return None


def _source_near(file: str, line: int) -> str:
    """The line and the one before it, where an answer may have been put in a variable."""
    return linecache.getline(file, line) + linecache.getline(file, line - 1)


def _last_return(method: Any) -> tuple[str, int] | None:
    code = getattr(function_of(method), "__code__", None)
    if code is None:
        return None
    returns = (each for each in dis.get_instructions(code) if each.opname.startswith("RETURN"))
    lines = [each.positions.lineno or 0 for each in returns if each.positions]
    return code.co_filename, max([code.co_firstlineno, *lines])


def _quote(place: tuple[str, int] | None) -> list[str]:
    if place is None:
        return []
    file, line = place
    path = Path(file).resolve()
    source = linecache.getline(str(path), line) or linecache.getline(file, line)
    return [f"  {path if path.exists() else file}, line {line}: {source.strip()}"]
