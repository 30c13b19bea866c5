"""Records as people type them."""

import re

import pytest

from uno_sim import Card, InputError
from uno_sim.advice.moves import name_of
from uno_sim.advice.records.read import read_record

EXAMPLE = """\
rules: official           # a preset, rule keys or an experiment file
players: [me, Ann, Bob]   # clockwise, from the seat on the dealer's left
seat: me                  # whose hand this is; by default the first
hand: R5 R+2 B3 W G7 Y1 Y2
top: R3
moves:                    # it may stop before the game ends
  - me: R5
  - Ann: red 9
  - Bob: draw
  - me: blue wild
  - Ann: B+2
  - Bob: take
  - me: draw G4           # one's own draws name their cards
"""
FLIP = {"rules": "flip", "hand": "R5 Rflip B3 W G7 Y1 Y2"}
SHORT = {"hand_size": 2}


def read(moves, rules="official", **keys):
    """`moves` has a bar between its lines. Rule keys go with the official preset."""
    table = {"players": ["me", "Ann", "Bob"], "hand": "R5 R+2 B3 W G7 Y1 Y2", "top": "R3"}
    rules = {"preset": "official", **rules} if isinstance(rules, dict) else rules
    lines = [dict([each.strip().split(": ", 1)]) for each in moves.split("|") if each]
    return read_record(table | {"rules": rules, "moves": lines} | keys)


def made(record):
    return [name_of(each.position, each.choice) for each in record.decisions]


@pytest.fixture
def from_file(tmp_path):
    def from_file(text, encoding="utf-8"):
        (tmp_path / "game.yaml").write_bytes(text.encode(encoding))
        return read_record(tmp_path / "game.yaml")

    return from_file


def test_a_file_gives_each_decision_with_its_line_and_turn(from_file):
    record = from_file(EXAMPLE)
    assert made(record) == ["lay red 5", "lay wild", "name blue", "draw"]
    assert [(each.line, each.position.view.turns) for each in record.decisions] == [
        (7, 1),
        (10, 4),
        (10, 4),
        (13, 6),
    ]
    assert (record.names, record.is_over, record.winner) == (["me", "Ann", "Bob"], False, None)
    view = record.decisions[-1].position.view
    assert (view.hand_sizes, view.pile_size, view.drew_on(2, "red")) == ((5, 5, 10), 83, 1)
    with pytest.raises(
        InputError, match=r"game\.yaml, line 8: Ann cannot lay the blue 9 on the red 5"
    ):
        from_file(EXAMPLE.replace("red 9", "blue 9"))


TURNS = "me: R5 | Ann: R9 | Bob: R1"
STACKING, SEVENS = {"stacking": "same"}, {"seven_zero": True}
SWAPPED = "me: gets R1 R2 G1 G2 B1 B2 | Bob: R8 | me: R1"


@pytest.mark.parametrize(
    ("rules", "spellings"),
    [
        ({}, [TURNS, "me: 5 | Ann: Play the RED 9! | Bob: lays r-1, UNO"]),
        (
            {},
            [
                "me: blue wild | Ann: B1",
                "me: W, b | Ann: B1",
                "me: wild | me: blue | Ann: B1",
                "me: lay wild, name blue | Ann: B1",
                "me: wild | Ann: B1",
            ],
        ),
        (
            {},
            [
                "me: R+2 | Bob: R1",
                "me: +2 | Ann: take | Bob: R1",
                "me: R+2 | Ann: draw 2 | Ann: skipped | Bob: R1",
                "me: R+2 | Ann: is skipped | Ann: picks up two cards | Bob: R1",
            ],
        ),
        (
            {},
            [
                "me: R5 | Ann: draw | Ann: R9 | Bob: draw",
                "me: R5 | Ann: draws and plays R9 | Bob: d, pass",
                "me: R5 | Ann: draw a card, R9 | Bob: draw 1 | Bob: keep",
            ],
        ),
        (
            {},
            [
                "me: draw R8, R8 | Ann: R9",
                "me: draw red 8 | me: yes | Ann: R9",
                "me: draw, R8 | Ann: R9",
                "me: draw R8, lay it | Ann: R9",
            ],
        ),
        (
            {},
            [
                "me: draw R8 | Ann: R9",
                "me: draw R8, keep red 8 | Ann: R9",
                "me: draw R8, no | Ann: R9",
            ],
        ),
        ({"play_drawn": "must"}, ["me: draw R8 | Ann: R9", "me: draw R8, R8 | Ann: R9"]),
        (
            {},
            [
                "me: R5 | Ann: Rskip | me: W, y",
                "me: R5 | Ann: Rskip | Bob: skipped | me: yellow wild",
            ],
        ),
        (
            {},
            [
                "me: R5 | Ann: green W+4 | Bob: challenge won | Ann: take 4 | Bob: G1",
                "me: R5 | Ann: +4, green | Bob: challenges and wins | Bob: G1",
                "me: R5 | Ann: green W+4 | Bob: challenge | Ann: take | Bob: G1",
            ],
        ),
        (
            STACKING,
            ["me: R+2 | Ann: B+2 | me: B3", "me: R+2 | Ann: stack B+2 | Bob: take 4 | me: B3"],
        ),
        ({"draw_skips": False}, ["me: R+2 | Ann: R1", "me: R+2 | Ann: take | Ann: R1"]),
        (
            {"doubles": True},
            ["me: R5 | Ann: R9 R9", "me: R5 | Ann: R9 | Ann: R9", "me: R5 | Ann: R9, double"],
        ),
        (
            {"jump_in": "numbers"},
            ["me: R5 | Bob: R5 | me: W, red", "me: R5 | Bob: jump in | me: W, red"],
        ),
        (
            SEVENS,
            [
                f"me: R5 | Ann: R7, swap with me | {SWAPPED}",
                f"me: R5 | Ann: lay red 7, swap with seat 0 | {SWAPPED}",
                f"me: R5 | Ann: R7, me | {SWAPPED}",
                f"me: R5 | Ann: R7 | {SWAPPED}",
            ],
        ),
    ],
)
def test_spellings_of_the_same_moves_give_the_same_game(rules, spellings):
    def game(moves):
        record = read(moves, rules)
        events = [tuple(each) for each in record.entries[["event", "seat", "hand_size"]].tolist()]
        return made(record), [each.position.key for each in record.decisions], events

    first, *others = map(game, spellings)
    assert all(each == first for each in others)


def test_a_penalty_for_not_calling_uno_may_be_written_as_a_take():
    for penalty in ("caught", "take 2", "draw 2"):
        record = read(
            f"me: W, red | Ann: R9 | Ann: {penalty} | Bob: R1 | me: R5", SHORT, hand="R5 W"
        )
        assert record.decisions[-1].position.view.hand_sizes == (1, 3, 1)
        assert (record.is_over, record.winner) == (True, 0)


def test_a_twin_is_laid_in_turn_where_it_can_be():
    rules = {"jump_in": "all", **STACKING}
    for move, cards in (("R+2", "R1 R2 B1 B2"), ("jump in R+2", "R1 R2")):
        record = read(
            f"me: R5 | Ann: R+2 | Bob: {move} | me: take {cards}", rules, hand="R5 R4 B3 W G7 Y1 Y2"
        )
        assert record.decisions[-1].position.view.owed == len(cards.split())


BARATOV = {"rules": "baratov"}
NO_MERCY = {"rules": "no_mercy", "hand": "R5 R+2 B3 Wroulette G7 Y1 Y2"}
TWO = {"players": ["me", "Ann"]}


@pytest.mark.parametrize(
    ("moves", "keys", "reason"),
    [
        ("me: R8", {}, "You cannot lay the red 8, with a hand of R5 R+2 Y1 Y2 G7 B3 W."),
        ("me: G7", {}, "You cannot lay the green 7 on the red 3."),
        ("me: blue wild | Ann: R9", {}, "Ann cannot lay the red 9 on the wild, with blue named."),
        ("me: R5 | Bob: R9", {}, "Bob cannot lay a card here: it is Ann's turn"),
        (
            "me: R5 | Ann: Rrev | Bob: R1",
            {},
            "it is your turn, on the red reverse, and play goes anti",
        ),
        ("me: R5 | Ann: pass", {}, "A draw is written `Ann: draw`"),
        ("me: R5 | Ann: skipped", {}, "it is Ann's turn"),
        ("me: R5 | Bob: skipped", {}, "Bob did not lose a turn"),
        ("me: R5 | Ann: 5", {}, "Say which card: red 5, yellow 5, green 5 or blue 5."),
        (
            "me: R5 | Ann: R5 | Bob: R5",
            {},
            "Bob cannot have laid the red 5: by now, the deck's copies",
        ),
        (
            "me: R5 | Ann: R+2 | Bob: take | me: draw R+2",
            {},
            "You cannot have drawn the red draw two",
        ),
        ("me: R+2 | Ann: B+2", {}, "it does not answer the red draw two"),
        ("me: R+2 | Ann: take 3", {}, "Ann must take 2 cards here, not 3."),
        ("me: R+2 | Ann: challenge won", {}, "Ann cannot challenge the red draw two"),
        ("me: R5 | Ann: draw 2", {}, "Ann must take 1 card here, not 2."),
        ("me: draw G4, R5", {}, "You must take 1 card here, not 2."),
        ("me: draw G4 | me: R5", {}, "Only the card that was drawn, the green 4, can be laid"),
        ("me: R5 | Ann: draw | Ann: G4", {}, "Ann cannot lay the green 4 on the red 5."),
        ("me: R5 | Ann: R9, blue", {}, "No colour is named here."),
        ("me: R5 | Ann: R9, swap with Bob", {}, "Ann cannot swap"),
        ("me: R5 | Ann: R9, wins", {}, "Here Ann's hand has 6 cards."),
        ("me: R5 | Ann: R9, caught", {}, "Ann cannot be caught here."),
        ("me: R5 | Ann: wlid", {}, "'wlid' is not a card."),
        ("me: R5 | Anne: R9", {}, "there is no player 'Anne'. Did you mean 'Ann'?"),
        ("me: R5", {"players": ["Ann", "me"]}, "Is `seat: me` missing?"),
        ("me: draw G4", BARATOV, "You cannot draw while holding the red 5"),
        (
            "me: R5 | Ann: draw | Bob: R1 | me: Y1 | Ann: Y9 | Bob: R9 | me: W, red | Ann: R8 R8",
            BARATOV,
            "Ann cannot have laid the red 8: in move 2, Ann had drawn for want of a card to lay on"
            " the red 5.",
        ),
        (
            "me: R5 | Ann: red W+4 | Bob: challenge lost | me: W, red | Ann: R9",
            {},
            "in move 3, Ann had held no red when laying the wild draw four",
        ),
        (
            "me: blue W+4 | Ann: challenge lost",
            {"hand": "R5 R+2 B3 W+4 G7 Y1 Y2"},
            "You cannot have held no red",
        ),
        (
            "me: R5 | Ann: red W+4 | me: W, red | Ann: R9",
            {"rules": {"draw_four": "restricted"}},
            "in move 2, Ann had laid the wild draw four for want of red",
        ),
        ("me: R5 | Ann: R7, swap with Ann", {"rules": SEVENS}, "Ann can only swap with you or Bob"),
        (
            "me: R5 | Ann: R0 | me: gets R1 R2",
            {"rules": SEVENS},
            "your hand has 7 cards, and this names 2",
        ),
        (
            "me: R5 | Ann: R0 | me: gets R1 R2 G1 G2 B1 B2 B4 | Bob: R8 | me: R1 | Ann: R9",
            {"rules": SEVENS},
            "Ann cannot lay the red 9, with a hand of R+2 Y1 Y2 G7 B3 W.",
        ),
        (
            "me: R5 | Ann: R9 | me: W, red | Ann: R1",
            {"rules": SHORT, "hand": "R5 W", **TWO},
            "in move 3, you won it",
        ),
        (
            "me: R5 | Ann: R9 | me: W, red",
            {"rules": SHORT | {"finish_on": "number"}, "hand": "R5 W", **TWO},
            "nobody goes out on it",
        ),
        ("me: Wroulette | Ann: blue, take", NO_MERCY, "Ann must take cards here. Say how many"),
        ("me: Wroulette | Ann: blue, take B1 G2", NO_MERCY, "until one is blue and stop there"),
        ("me: Wroulette | Ann: blue, take 20", NO_MERCY, "knocked out after 18 cards"),
        (
            "me: R5 | Ann: Rdiscard, sheds R1 B2",
            NO_MERCY,
            "Ann must shed all red cards in hand, and no others",
        ),
        (
            "me: R5 | Ann: Rdiscard R1 | Bob: R2 | me: R+2 | Ann: R+2",
            NO_MERCY,
            "left with no red card",
        ),
        ("me: T5", FLIP, "The teal 5 is not of the light side"),
        ("me: teal wild", FLIP, "Teal is not a colour of the light side"),
        ("me: Rflip | top: T5", FLIP, "must be the pink 7 or wild draw colour"),
        ("me: R5 | Ann: R9/K1", FLIP, "No red 9 has the pink 1 on its back."),
        (
            "backs: Ann K1 K1 K2 K2 K3 K3 K4 | me: R5 | Ann: R8",
            FLIP,
            "in move 1, Ann had shown the backs",
        ),
        (
            "me: Rflip | top: K7 | me: gets K9 K9 O9 O9 P9 P9",
            FLIP,
            "You cannot have held 2 of the pink 9",
        ),
    ],
)
def test_what_cannot_have_happened_is_refused_at_its_line(moves, keys, reason):
    *before, _ = lines = moves.split("|")
    read("|".join(before), **keys)
    with pytest.raises(InputError, match=f"^move {len(lines)}: .*{re.escape(reason)}"):
        read(moves, **keys)


@pytest.mark.parametrize(
    ("moves", "keys", "line", "reason"),
    [
        ("me: draw | Ann: R9 | Bob: R1 | me: R5", {}, 1, "as in `me: draw CARDS`"),
        ("me: R5 | Ann: R9 | Bob: R+2 | Ann: R1 | Bob: R2 | me: W", {}, 3, "`me: take CARDS`"),
        ("me: R5 | Ann: R0 | Bob: R1 | me: R2", {"rules": SEVENS}, 2, "`me: gets CARDS`"),
        ("me: R5 | Ann: R7 | Bob: R1", {"rules": SEVENS}, 2, "Ann must swap with somebody"),
        ("me: W | Ann: draw", {}, 1, "You must name a colour"),
        ("me: R5 | Ann: red W+4 | Bob: challenge", {}, 3, "Write challenge won, or challenge lost"),
        (
            "me: R5 | Ann: draw 3 | Bob: R1",
            NO_MERCY,
            2,
            "until a card can be laid on the red 5, and lay it",
        ),
        ("me: Rflip | Ann: K1", FLIP, 1, "Say which card comes up: the pink 7 or wild draw colour"),
    ],
)
def test_what_is_left_out_and_cannot_be_guessed_is_asked_for(moves, keys, line, reason):
    with pytest.raises(InputError, match=f"^move {line}: .*{re.escape(reason)}"):
        read(moves, **keys)


def test_a_draw_by_choice_rules_nothing_out():
    moves = "me: R5 | Ann: draw | Bob: R1 | me: W, red | Ann: R8 | Bob: R2 | me: R+2 | Bob: R4"
    record = read(f"{moves} | me: draw G1 | Ann: R8")
    assert len(record.decisions) == 5


def test_a_hand_is_known_only_if_the_record_shows_it():
    moves = "me: R5 | Ann: R9 | Bob: green W+4 | me: challenge won | {} me: G7"
    for shows, seen in (("", 0), ("Bob: shows R1 B7 B7 |", 2)):
        view = read(moves.format(shows)).decisions[-1].position.view
        assert view.shown(2, Card("B7")) == seen
        assert sum(len(seat["shown"]) for seat in view.to_dict()["seats"]) == 3 * bool(seen)


def test_nor_are_a_roulettes_cards_or_a_knocked_out_hand():
    moves = "me: Wroulette | Ann: blue, take {} | Bob: B1 | me: B3"
    for taken, revealed in (("3", 0), ("R1 G2 B9", 3)):
        known = read(moves.format(taken), **NO_MERCY).decisions[-1].position.view.to_dict()
        assert sum(each["event"] == "revealed" for each in known["history"]) == revealed
        assert len(known["seats"][1]["shown"]) == revealed
    position = read(moves.format(18), **NO_MERCY).decisions[-1].position
    assert position.view.to_dict()["discards"] == {"red 3": 1, "blue 1": 1, "colour roulette": 1}
    assert len(position.roll_out("random", 4).won) == 4


def test_in_flip_only_the_backs_that_are_given_are_known():
    moves = "me: Rflip | top: K7 | me: gets K2 P8 K5 O6 Kskipall T1 | Ann: K9 | Bob: K8 | me: K2"
    for backs, shown in (("", []), ("backs: Ann teal 5, pink 9 |", ["teal 5"])):
        first, last = read(backs + moves, **FLIP).decisions
        assert len(first.position._backs.hands[1]) == 2 * len(shown)
        seats = last.position.view.to_dict()["seats"]
        assert [seat["shown"] for seat in seats[1:]] == [shown, []]
        assert last.position.view.could_hold(2, "teal") == 6
        hands = {tuple(last.position.resample(seed).hands[2]) for seed in range(2)}
        assert len(hands) == 2


def test_the_card_that_comes_up_may_be_left_out_where_only_one_fits():
    keys = FLIP | {"top": "R5", "hand": "R5 Rflip B3 W G7 Y1 Y2"}
    record = read(
        "me: Rflip | me: gets K2 P8 K5 O6 Kskipall T1 | Ann: T9 | Bob: T8 | me: T1", **keys
    )
    history = record.decisions[-1].position.view.to_dict()["history"]
    assert [each["value"] for each in history if each["event"] == "came_up"] == ["teal 5"]


def test_an_open_hand_must_be_given():
    keys = {"rules": SHORT | {"open_hands": "all"}, "hand": "R5 W", **TWO}
    with pytest.raises(InputError, match="`Ann: gets CARDS`"):
        read("me: R5", **keys)
    assert read("Ann: gets B1 B2 | me: R5", **keys).decisions[0].position.view.shown(1, Card("B1"))


@pytest.mark.parametrize(
    "name", ["no", "1", "0", "Маша", "'Dr: Who'", "Ann Lee", "red", "top", "'null'"]
)
def test_any_name_will_do(from_file, name):
    record = from_file(EXAMPLE.replace("Ann", name).replace("seat: me", ""))
    assert (record.names[1], len(record.decisions)) == (name.strip("'"), 4)


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        ("Ann, Bob]", "Ann, ME]", "line 2: players: two players are called 'ME'"),
        ("Ann, Bob]", "Ann, Dr: Who]", "line 2: players: a name that has a colon"),
        ("[me, Ann, Bob]", "[me]", "a table has 2 to 10 seats"),
        ("seat: me", "seat: Cy", "line 3: seat: there is no player 'Cy'"),
        ("seat: me", "saet: me", "Did you mean 'seat'?"),
        ("rules: official", "rules: offical", "line 1: rules: .*official"),
        ("rules: official", "rules: {stacking: often}", "line 1: rules.stacking: "),
        ("rules: official", "", "rules is missing"),
        (" Y1 Y2", " Y1", "line 4: hand: this names 6 cards, and you are dealt 7."),
        (" Y1 Y2", " R0 R0", "line 4: hand: You cannot have held"),
        ("top: R3", "top: W+4", "line 5: top: .* does not open a game"),
        ("top: R3", "top: R3\ntotals: [500, 0, 0]", "line 6: totals: .* have ended the match"),
        (EXAMPLE, "", "the file is empty"),
        ("- Bob: draw", "- Bob:", "line 9: the move is missing"),
        ("- Bob: draw", "- draw", "line 9: 'draw' must start with a player's name"),
        ("- Bob: draw", "- backs: Bob T1", "only Flip's cards have backs"),
    ],
)
def test_a_mistake_in_the_file_is_named_with_its_line(from_file, old, new, reason):
    with pytest.raises(InputError, match=reason):
        from_file(EXAMPLE.replace(old, new))


def test_a_file_as_it_is_really_typed_and_saved_gives_the_same_game(from_file):
    clean = [each.position.key for each in from_file(EXAMPLE).decisions]
    loose = EXAMPLE.replace("- Ann: red", "- ann:red").replace("- Bob: draw", "- BOB draw")
    loose = loose.replace("[me, Ann, Bob]", "me, Ann, Bob").replace("R5 R+2 B3", "[R5, R+2, B3,")
    loose = loose.replace("Y1 Y2", "Y1 Y2]").replace("moves:", "Moves:")
    for text, encoding in ((loose, "utf-8"), (EXAMPLE.replace("\n", "\r\n"), "utf-16")):
        assert [each.position.key for each in from_file(text, encoding).decisions] == clean


def test_files_are_found_from_the_records_folder(from_file, tmp_path):
    (tmp_path / "gift.py").write_text(
        "import uno_sim\n\nclass Gift(uno_sim.HouseRule):\n"
        "    def after_lay(self, table, card):\n        table.draw(0, int(card.rank == 9))\n"
    )
    ours = "{preset: official, house_rules: [gift.py]}"
    (tmp_path / "ours.yaml").write_text(f"rules: {ours}\nplayers: [random, random]\n")
    for rules in (ours, "ours.yaml"):
        record = from_file(EXAMPLE.replace("official ", f"{rules} "))
        assert record.decisions[-1].position.view.hand_sizes == (5, 6, 10)
