"""A view prints as text and turns into JSON, from which a program in another language can play.

That neither shows a hidden card is tested with the observations, in `test_version_2.py`.
"""

import json
import shutil

import pytest
from envs.agents import LEAVING, PARTNERS, by_every_feature
from manual.pages import DOCS, blocks_of, prose_of
from manual.reader import Reader

import uno_sim
from uno_sim import COLOURS, Strategy
from uno_sim.envs import UnoVectorEnv

PAGE = DOCS / "how-to/other-languages.md"


def views_under(rules, steps):
    env = UnoVectorEnv(1, None, seats=4, rules=rules, matches=True, observation_version=2)
    observations, _ = env.reset(seed=2)
    for _ in range(steps):
        yield env._episodes.view(0)
        observations = env.step(by_every_feature(observations))[0]


def test_a_view_reads_as_text():
    position = uno_sim.Position(
        ["red 5, red 5, blue 7, wild", 1, 6], "green 7", rules="official", seed=1
    )
    assert str(position.view).splitlines()[1:] == [
        "top: green 7",
        "hand: red 5, red 5, blue 7, wild",
        "seat 0 (chair 0, you): 4 cards",
        "seat 1 (chair 1): 1 card",
        "seat 2 (chair 2): 6 cards",
        "lay a card: blue 7, wild, DRAW",
    ]


@pytest.mark.parametrize("rules", [LEAVING, PARTNERS])
def test_json_and_text_say_what_the_view_does(rules):
    page, said = prose_of(PAGE), ""
    for view in views_under(rules, 120):
        data, text = json.loads(view.to_json()), str(view)
        assert data == view.to_dict() == view.to_dict(history=False) | {"history": data["history"]}
        assert [seat["hand_size"] for seat in data["seats"]] == list(view.hand_sizes)
        assert sum(card["copies"] for card in data["deck"].values()) == view.deck_size
        held = sum(view.hand_sizes) + sum(data["discards"].values()) + data["pile_size"]
        assert held == view.deck_size
        assert sum(data["deck"][card]["points"] for card in data["hand"]) == view.points
        assert len(data["history"]) == len(view.history)
        assert data["rules"]["stacking"] == view.rules.stacking
        assert [*data["seats"][-1]["drew_on"].values()] == [view.drew_on(-1, c) for c in COLOURS]
        assert all(card in text for card in data["hand"])
        assert max(map(len, text.splitlines())) <= 102
        said += text
    assert not [key for key in (*data, *data["seats"][0]) if f"`{key}`" not in page]
    assert "left the game: chair" in said
    assert (", partner): " in said) == (rules is PARTNERS)


class SameAsTheProgram(Strategy):
    """The how-to's bot, which takes the first of the best answers, through the view itself."""

    def first_best(self, view):
        def worth(card):
            return 0 if card.colour == uno_sim.NO_COLOUR else 1 + view.held(card.colour)

        return max(view.playable, key=worth, default=uno_sim.DRAW)

    lay = answer_draw = extend_set = first_best

    def name_colour(self, view):
        return max(COLOURS, key=view.held)

    def swap(self, view):
        return min(range(1, view.seats), key=view.hand_sizes.__getitem__)


@pytest.mark.skipif(not shutil.which("node"), reason="it needs Node.js")
def test_the_program_of_the_how_to_makes_every_decision_as_its_python_twin(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with Reader() as reader:
        for language, text in blocks_of(PAGE)[:2]:
            reader.follow(language, text)
    for rules in ({}, LEAVING):
        program, twin = (
            uno_sim.simulate(
                [{"strategy": each, "name": "it"}, "random"], seats=3, rules=rules, games=24, jobs=1
            ).games
            for each in ("outside.py", SameAsTheProgram)
        )
        assert program.equals(twin)

    # A failed game is played again to find the line, and by then the pipe may be closed.
    failures = {"process.exit(1)": "(BrokenPipe|.*ended without)", "console.log(7)": ".*answered 7"}
    for act, said in failures.items():
        (tmp_path / "bot.js").write_text(f"process.stdin.on('data', () => {act});")
        with pytest.raises(uno_sim.StrategyError, match=f"outside raised {said}"):
            uno_sim.simulate(["outside.py", "random"], games=2, jobs=1)
