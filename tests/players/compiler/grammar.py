"""Writes random strategies and house rules, full of what machine code could get wrong.

Expressions are made by sort, so that most programs run without an error. A *number* is of any
class: a bool, an int, a float, a colour, a rank or one of NumPy's. `note` turns a value into draws
from the seat's random stream, so that a wrong class or last digit changes the games.
"""

import random
import re

HEAD = """
import itertools as it, math, statistics
from collections import Counter, defaultdict, deque, namedtuple
import numpy as np
from uno_sim import ACTIONS, ATTACKS, BLUE, CHALLENGE, COLOURS, DRAW, DRAW_TWO, RED, REVERSE, SKIP
from uno_sim import WILDS, Card, Cards, HouseRule, Strategy, memory

WORTH = {SKIP: 3, REVERSE: 0.5, 7: True, DRAW_TWO: -2}
SQUARES = {(n % 5, n // 5 > 3): n * n for n in range(40)} | {n: n / 4 for n in range(30)}
BY_CARD = {Card("red 5"): 3, Card("wild"): -1.5, Card("wild swap hands"): 7}
ROW = [3, 1.5, True, -4, 0]
TASTE = namedtuple("Taste", "wild other")(2.5, 1)
GRID = np.arange(20).reshape(5, 4) - 6
BYTES = np.array([200, 3, 100, 255, 0], np.uint8)
SINGLES = np.array([0.1, 2.5, -3.3, 1e8, 7], np.float32)

def note(view, x):
    size = float(abs(x))
    sort = isinstance(x, float) + 2 * isinstance(x, bool) + 3 * isinstance(x, int)
    last = int(size % 1 * 2**52) if isinstance(x, float | np.float32) else int(x) % 1009
    for _ in range((last + int(size % 1009) + sort + int(x < 0)) % 7):
        view.random()

def weigh(a, b=2, *, less=0):
    return a * b - less

def upto(n):
    for k in range(n):
        if k != 2:
            yield k
"""

# A name in angle brackets stands for an expression of that sort. The first list has the leaves.
SORTS = {
    "whole": (
        "0;1;2;3;7;-1;-5;self.size;view.turns;view.seats;view.pile_size;view.points;view.owed;"
        "card.points;card.draws;view.hand_sizes[1];view.hand_sizes[-1];view.below(5);self.count;"
        "view.chair(1);view.mover;view.rules.hand_size;len(self.seen);len(view.history)",
        "math.gcd(<whole>, <whole>);math.factorial(<small>);"
        "<whole> + <whole>;<whole> - <whole>;<whole> * <whole>;<whole> // <divisor>;"
        "<whole> % <divisor>;<whole> ** <small>;<whole> << <small>;<whole> >> <small>;~<whole>;"
        "<whole> & <whole>;<whole> ^ <whole>;<whole> | <whole>;abs(<whole>);-<whole>;"
        "int(<number>);round(<number>);math.floor(<float>);math.ceil(<float>);len(<row>);"
        "len(<cards>);len(<set>);len(<table>);view.held(<colour>);view.count(<cards>);"
        "view.unseen(<card>);<card>.points;view.discarded(<cards>);view.could_hold(1, <colour>);"
        "view.laid(-1, <colour>);int(<card>);view.drew_on(1, <colour>);<row>.count(<number>);"
        "sum(<bool> for c in <cards>);<bool> + <bool>;<colour> + <rank>;<huge>;"
        "self.tally[<colour>];divmod(<whole>, <divisor>)[1];"
        "sum(e.seat + e.value for e in view.history[-<small> - 1:]);view.history[-1].event;"
        "math.comb(<small> + 4, <small>);view.shown(1, <cards>);int(np.argmax(<array>))",
    ),
    "huge": (
        "2**62;9007199254740993;-2**63;2**31 + 1;1 << view.hand_sizes[0] * 6;"
        "3 ** (view.turns % 45)",
        "",
    ),
    "small": (
        "0;1;2;3;view.turns % 4;view.held(RED) % 3",
        "",
    ),
    "divisor": (
        "2;3;-3;7;view.seats;(view.turns + 1);view.seats;2;view.held(RED)",
        "",
    ),
    "float": (
        "0.5;-1.25;0.1;3.0;1e16;-0.0;self.weight;view.random();card.points / 7",
        "<float> + <number>;<number> * <float>;<float> - <float>;<number> / <divisor>;"
        "<float> // <divisor>;<number> % 0.3;<float> % -1.5;<number> // 0.7;float(<number>);"
        "math.sqrt(abs(<number>));math.exp(<small> / -3);math.log(1 + abs(<number>));"
        "abs(<float>) ** 0.7;2 ** -<small>;1.1 ** <small>;math.tanh(<number>);<float> ** 2;"
        "sum(<float> for c in <cards>);math.log(<small> + 2, 3);round(<float>, <small>);"
        "round(<whole> / 40, 2);min(<float>, math.inf)",
    ),
    "number": (
        "<whole>;<whole>;<float>;<bool>;<colour>;<rank>;x;y;self.value",
        "statistics.mean(view.hand_sizes);max(*<row>, 0, 1);np.mean(<array> + 0.5 * np.ones(1)[0]);"
        "<whole>;<whole>;<float>;<numpy>;<number> + <number>;<number> * <number>;"
        "<number> if <bool> else <number>;<number> or <number>;<number> and <number>;"
        "max(<number>, <number>);min(<number>, <number>, <number>);max(<row>, default=<number>);"
        "sum(<row>);sum(<row>, <number>);(<row> + [1])[<small> % 1 - 1];ROW[<colour>];"
        "<table>.get(<key>, <number>);BY_CARD.get(<card>, 0);self.table[<colour>];"
        "weigh(<number>, less=<number>);getattr(self.last, 'points', -1);TASTE.wild;"
        "self.helper(view, <card>);next(iter(<row>), <number>);"
        "min(<row>, key=lambda v: -v, default=0);(<number>, <number>)[<bool>];<row>[0];"
        "next((c.rank for c in <cards> if <bool>), -1);(lambda v, w=x: v - w + y)(<number>);"
        "SQUARES.get(<key>, -1);SQUARES.get((<small>, <bool>), 0);math.prod(<row>[:2])",
    ),
    "numpy": (
        "BYTES[card.colour];SINGLES[view.colour];GRID[card.colour, view.turns % 4];self.array[1]",
        "np.sqrt(abs(<float>));np.abs(<whole>);np.abs(<array>)[1];"
        "<numpy> + <numpy>;<numpy> * <number>;<number> - <numpy>;<numpy> / <divisor>;"
        "(<numpy> > <number>) + (<numpy> < 3);<array>.sum();<array>.max();np.min(<array>);"
        "<array>[<small>];GRID[<colour>][-1] // <divisor>;abs(<numpy>);<array>.argmin()",
    ),
    "array": (
        "self.array;GRID[card.colour];SINGLES;np.zeros(4);np.full(11, 0.1)",
        "<array> * <float>;<array> + <small>;np.array([<float>, <small>, 2.0, 3.0]);<array>.copy();"
        "<array> > <small>;np.array(<row> + [1, 2, 3, 4], dtype=float);self.array[1:]",
    ),
    "bool": (
        "view.dark;card in view.pile_back;view.top in view.backs(1);"
        "True;False;view.clockwise;view.can_draw;card in WILDS;card.reverses;self.last is None;"
        "self.mood == 'calm';self.last == card;view.rules.stacking == 'same'",
        "'re' in str(<card>);str(<card>).upper().endswith('5');str(<rank>) == '7';"
        "<number> < <number>;<number> == <number>;<number> >= <number>;<whole> != <float>;"
        "not <number>;not <card>;not <cards>;not <row>;bool(<table>);<card> in <cards>;"
        "<card> == <card>;<card> < <card>;<cards> == <cards>;<number> in <row>;<key> in <set>;"
        "<key> not in <table>;<colour> == 'red';<rank> == 'skip';<card> == 'wild';"
        "<colour> in ('blue', 'g');<rank> in (SKIP, 7);<number> in {1, 2, 3};<bool> & <bool>;"
        "<bool> and <bool>;<bool> or <bool>;any(<bool> for c in <cards>);all(<row>);<row> < <row>;"
        "<row> == <row>;(<number>, <number>) <= (<number>, <number>);isinstance(<number>, int);"
        "isinstance(<number>, float);0 <= <number> < <number>;<set> <= <set>;<set> == <set>;"
        "<number> is True;type(<number>) is int;<card> in [card, view.top];<colour> is RED;"
        "<whole> in range(2, 30, 3);<set>.isdisjoint(<row>);view.top is card",
    ),
    "colour": (
        "RED;BLUE;card.colour;view.colour;view.top.color;view.named(1)",
        "<card>.colour;max(COLOURS, key=view.held);max(COLOURS, key=lambda k: <number>)",
    ),
    "rank": (
        "SKIP;card.rank;view.top.rank",
        "<card>.rank",
    ),
    "key": (
        "<colour>;<small>;<rank>;<bool>;2.0",
        "",
    ),
    "card": (
        "card;card;view.top;Card('red 0');Card('blue skip');(self.last or card)",
        "max(<cards>, key=lambda c: <number>, default=card);min(<cards> | card);Card(<small>);"
        "sorted(<cards> | card, key=lambda c: (<number>, c.rank), reverse=<bool>)[0];"
        "list(<cards> | view.top)[-1]",
    ),
    "cards": (
        "view.hand;view.hand;view.playable;WILDS;ATTACKS;self.kept;view.last_laid(1);"
        "Cards('R5, W')",
        "<cards> & <cards>;<cards> | <card>;<cards> - <cards>;<cards>.of_colour(<colour>);"
        "<cards>.of_rank(<rank>);<cards>.best(lambda c: <number>);<cards> or <cards>;"
        "Cards(c for c in <cards> if c.points > <whole>);view.matching & [<card>, <card>];"
        "<cards>.best(lambda c: (c.colour, <number>));<cards>.of_colour('green')",
    ),
    "row": (
        "row;row;self.seen;ROW;[];[0] * 3;list(view.hand_sizes);list(sizes);list(self.recent)",
        "[a - b for a, b in it.pairwise(it.chain(<row>, sizes))];"
        "[a * b for a, b in it.combinations(<row>[:4], 2)];"
        "[<number>, <number>];[c.points + <number> for c in <cards> if <bool>];<row> + <row>;"
        "<row>[<small>:];<row>[::-1];<row>[-<small>:<whole>:2];sorted(<row>);<row>.copy();"
        "sorted(<row>, key=lambda v: v % 3, reverse=<bool>);list(reversed(<row>));sorted(<set>);"
        "list(<table>.values());list(<table>);[i * v for i, v in enumerate(<row>, 1)];list(<set>);"
        "[a - b for a, b in zip(<row>, <row>)];list(range(<small>, 9, <divisor>));<row> * <small>;"
        "[k for k, n in Counter(<row>).most_common(2)];list(map(abs, filter(None, <row>)));"
        "[k + v for k, v in <table>.items()];list(upto(<small> + 2));list(view.totals[1:]);"
        "[a * b for a in <row>[:3] for b in (1, 0.5)]",
    ),
    "table": (
        "table;table;self.tally;WORTH;self.lists_by",
        "{c.colour: <number> for c in <cards>};Counter(c.rank for c in <cards>);dict(<table>);"
        "{<key>: <number>, <key>: <number>};dict.fromkeys(<row>, <number>)",
    ),
    "set": (
        "self.colours;{1, 2};set()",
        "{c.colour for c in <cards>};{<key>, <key>};set(<row>);<set> | <set>;<set> & <set>;"
        "<set> - <set>;<set>.intersection(<row>);frozenset(<row>)",
    ),
}
STATEMENTS = "note(view, <number>);" * 12 + (
    "x = <number>;y = <number>;x += <number>;x, y = y, x;row = <row>[:9];row = self.seen;"
    "row.append(<number>);row.insert(<whole>, <number>);row.sort(key=row.count);row += <row>[:2];"
    "row.reverse();table[<key>] = <number>;table.pop(<key>, 0);table.setdefault(<key>, <number>);"
    "table.update(<table>);sizes = view.hand_sizes;self.count += 1;self.count = <whole> % 1000;"
    "self.value = <number>;self.last = <card>;self.last = None;self.kept |= <cards>;"
    "self.seen.append(<number>);self.seen = row;self.seen = self.seen[-4:];"
    "self.tally[<colour>] += <number>;self.colours.add(<key>);self.colours.discard(<key>);"
    "self.recent.append(<number>);self.array *= 0.9;self.array[<colour>] += <number>;"
    "self.mood = 'wild' if <bool> else 'calm';self.lists_by[<key>] += 1;"
    "self.tally.update(c.colour for c in <cards>);"
    "self.grid[<small>][0] += 1\nnote(view, self.grid[0][0]);"
    "self.count = self.count * 1000003 + view.turns;"
    "note(view, self.before[0] - sizes[0])\nself.before = view.hand_sizes;"
    "x, *row, y = <row> + [1, 2];self.tally.subtract(<row>[:2]);if row:\n    row[-1] += <number>;"
    "if len(row) > 1:\n    x = row.pop(<small> % 2);"
    "if <bool>:\n    late = <number>\nif view.turns == 30:\n    note(view, late);"
    "assert view.turns < 38 or view.seats > 2 or <bool>;if view.turns > 10**6:\n    print(x)"
)
BLOCKS = (
    "if <bool>:\n{}",
    "if <bool>:\n{}\nelse:\n{}",
    "for card in <cards> & view.hand:\n{}",
    "for y in <row>[:4]:\n{}\n    if <bool>:\n        break\nelse:\n{}",
    "for y in range(<small>):\n    if <bool>:\n        continue\n{}",
    "steps = 0\nwhile steps < 3 and <bool>:\n    steps += 1\n    note(view, <number>)",
    "match <small>:\n    case 0 | 2:\n        x = <number>\n    case _:\n        y = <number>",
)
ACTIONS = (
    *("view.draw(<small> % 2, <small>)", "view.swap_hands(0, -1)", "view.reverse()"),
    "view.swap_hands(0, 1)\nnote(view, sizes[0])",
)
# Each method's arguments, and its answers.
DECISIONS = {
    "score": ("view, card", "<number>"),
    "lay": (
        "view",
        "view.playable & <cards> or view.playable;view.playable.best(lambda c: <number>);"
        "[c for c in view.playable if <bool>] or super().lay(view);"
        "DRAW if view.can_draw and <bool> else max(view.playable, key=lambda c: <number>)",
    ),
    "lay_drawn": ("view, card", "<bool>;<number>;<cards>"),
    "double": ("view, card", "<bool>;card if <bool> else DRAW"),
    "jump_in": ("view, card", "<bool>"),
    "answer_draw": ("view", "view.can_challenge and <bool> and CHALLENGE or view.playable or DRAW"),
    "name_colour": ("view", "<colour> % 4;'red' if <bool> else view.below(4)"),
    "score_colour": ("view, colour", "<number> * colour"),
}
HOOKS = {
    "allows": ("view, card", "<bool> or card.points > 3"),
    "before_turn": ("view", "None"),
    "after_lay": ("view, card", "view.skip(<small>);view.again() if <bool> else None;None"),
}
CLASS = """
class Subject({base}):
    size: int = {size}
    weight: float = {weight}
    count = memory(0)
    value = memory({value})
    kept = memory(Cards())
    array = memory(np.zeros(5))

    def prepare(self):
        self.table = [self.weight, 2, self.size, False, 0.25]

    def __init__(self):
        self.seen, self.last, self.mood, self.colours = [], None, "calm", set()
        self.tally, self.lists_by, self.recent = Counter(), defaultdict(int), deque(maxlen=3)
        self.grid, self.before = [[0]] * 2 + [[0.5], [1]], (0, 0)

    def helper(self, view, card):
        return card.points if card in ACTIONS else view.held(card.colour) / 2
"""
RULES = (
    *({}, {}, {"preset": "official"}, {"edition": "swap_hands", "seven_zero": True}),
    {"preset": "no_mercy"},
    {"preset": "flip"},
)


class Writer:
    def __init__(self, seed):
        self.luck = random.Random(seed)
        self.is_rule = self.luck.random() < 0.35
        self.rules = self.luck.choice(RULES) | {"max_turns": 40}
        self.seats = self.luck.randint(2, 4)

    def filled(self, pattern, depth):
        return re.sub(r"<(\w+)>", lambda found: self.expression(found[1], depth), pattern)

    def expression(self, sort, depth):
        leaves, branches = SORTS[sort]
        is_leaf = not branches or depth <= 0 or self.luck.random() < 0.25
        pattern = self.luck.choice((leaves if is_leaf else branches).split(";"))
        return f"({self.filled(pattern, depth - 1)})"

    def statement(self, may_act, may_nest=True):
        chance = self.luck.random()
        if may_nest and chance < 0.25:
            block = self.luck.choice(BLOCKS)
            first, *rest = block.split("{}")
            inner = (indented(self.statement(may_act, False)) + self.filled(p, 1) for p in rest)
            return self.filled(first, 1) + "".join(inner)
        patterns = ACTIONS if may_act and chance > 0.8 else STATEMENTS.split(";")
        return self.filled(self.luck.choice(patterns), 2)

    def method(self, name, arguments, answers):
        may_act = name in ("before_turn", "after_lay")
        lines = [] if "card" in arguments else ["card = view.top"]
        lines.append("x, y, row, table, sizes = 0, 1, [2], {}, view.hand_sizes")
        lines += [self.statement(may_act) for _ in range(self.luck.randint(2, 4))]
        lines.append("note(view, x + y + sum(row) + len(table))")
        lines.append(f"return {self.filled(self.luck.choice(answers.split(';')), 2)}")
        return indented(f"def {name}(self, {arguments}):\n" + indented("\n".join(lines)))

    def source(self):
        methods, pick = HOOKS if self.is_rule else DECISIONS, self.luck.choice
        start = CLASS.format(
            base="HouseRule" if self.is_rule else "Strategy",
            size=pick((0, 3, -2, 2**40)),
            weight=pick((0.5, -0.1, 1e9)),
            value=pick((0, False, 0.5)),
        )
        names = self.luck.sample(list(methods), pick((1, 1, 1, 2)))
        return "\n".join([HEAD, start, *(self.method(name, *methods[name]) for name in names)])


def indented(text):
    return "\n".join(f"    {line}" for line in text.splitlines())
