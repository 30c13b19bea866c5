import itertools

import pytest
from experiment.typed import read, refusal, variants

from uno_sim.errors import InputError
from uno_sim.experiment.config.read import read_experiment


def laughs(opening, closing):
    lines = [f"a{n}: &a{n} {opening}{', '.join([f'*a{n - 1}'] * 9)}{closing}" for n in range(1, 12)]
    return "\n".join(["a0: &a0 {b: c}", *lines])


def factors(count, labels):
    lines = (f"  f{n}: { ({f'l{i}': {} for i in range(labels)}) }" for n in range(count))
    return "\n".join(["vary:", *lines])


PAST = {
    "size": ("#" * 256 * 1024, "limit of 256 KiB"),
    "nesting": (f"seed: {'[' * 21}{']' * 21}", "limit of 20 levels"),
    "nesting past Python's": (f"seed: {'[' * 100_000}", "limit of 20 levels"),
    "a cycle": ("seed: &a [*a]", "contain themselves"),
    "aliases": (laughs("[", "]"), "more than 100,000 values"),
    "merges": (laughs("{<<: [", "]}"), "more than 100,000 values"),
    "aliases of long text": (f"a: &a {'x' * 10**5}\nb: [{'*a, ' * 200}]", "more than 100,000"),
    "factors": (factors(51, 1), "limit is 50"),
    "variants": (factors(50, 10), "limit is 10,000"),
    "entrants": (f"entrants: {['random'] * 1001}", "more than 1,000"),
    "variants of many entrants": (f"entrants: {['random'] * 201}\n{factors(3, 10)}", "is 995"),
    "games": ("games: 1e999", "out of range"),
    "games in all": ("games: 1e11\nvary: {decks: [1, 2]}", "limit is 100,000,000,000"),
    "penalties": (f"rules: { ({'penalties': {f'p{n}': 1 for n in range(17)}}) }", "can be 16"),
    "the name": (f"name: {'x' * 101}", "1 to 100 characters"),
    "a player's name": (f"players: [{{strategy: random, name: {'x' * 201}}}]", "1 to 200"),
    "mistakes": ("\n".join(f"key{n}: 1" for n in range(500)), "There may be more"),
}


@pytest.mark.parametrize("limit", PAST)
def test_past_a_limit_a_file_is_refused(tmp_path, limit):
    text, message = PAST[limit]
    assert message in refusal(tmp_path, text)


def test_an_endless_list_from_python_is_refused():
    with pytest.raises(InputError, match="more than 100,000 values"):
        read_experiment({"players": itertools.repeat("random")})


def test_a_file_at_the_limits_is_read(tmp_path):
    experiment = read(tmp_path, f"name: {'x' * 100}\ngames: 1e7\n{factors(4, 10)}")
    assert len(variants(experiment)) * experiment.count == 10**11
