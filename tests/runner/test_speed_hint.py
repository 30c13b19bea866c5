import pytest
from loading.submitted import submission, write

import uno_sim
from uno_sim.runner import speed_hint

CANNOT_COMPILE = """
    import json, uno_sim

    class Mine(uno_sim.Strategy):
        def score(self, view, card):
            return len(json.dumps(str(card)))
"""


@pytest.fixture
def said(monkeypatch, capsys):
    monkeypatch.setattr(speed_hint, "_MEASURING_SECONDS", 0)

    def play(player, long=True, **keys):
        monkeypatch.setattr(speed_hint, "_LONG_SECONDS", 0 if long else 10**6)
        uno_sim.simulate([player], seats=4, games=200, jobs=1, **keys)
        return capsys.readouterr().err

    return play


def test_a_long_run_is_told_once_what_compiling_would_save(said, tmp_path):
    text = said(submission(tmp_path, 0))
    assert text.count("mine is plain Python, but would compile. With `compiled = True`") == 1


def test_there_is_no_hint_where_it_would_not_help(said, tmp_path):
    mine = submission(tmp_path, 0)
    assert "would compile" not in said(mine, long=False)
    assert "would compile" not in said(mine, quiet=True)
    assert "would compile" not in said({"strategy": mine, "compiled": False})
    assert "would compile" not in said(write(tmp_path, {"other.py": CANNOT_COMPILE}))


@pytest.mark.parametrize(
    ("seconds", "words"),
    [(0.2, "1 second"), (83, "83 seconds"), (1234, "21 minutes"), (10**5, "28 hours")],
)
def test_a_time_is_rounded_to_what_is_known(seconds, words):
    assert speed_hint._duration(seconds) == words
