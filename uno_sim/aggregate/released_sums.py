"""Reads the sums of results format 1, which stored totals and products as lists by position.

The order of those lists is written out here, and must never follow a change in `metrics`.
"""

from itertools import permutations
from typing import Any

from uno_sim.aggregate.ratios import EPISODES, GAMES, product_name, series_name
from uno_sim.aggregate.sums import Sums
from uno_sim.experiment.model import Experiment, Setting, Variant

_COUNTED = ("turns", "cards_played", "cards_drawn", "jump_ins", "stacks")
_FUN = ("lead_changes", "comeback", "largest_draw", "longest_wait")
_PER_MATCH = ("games", "turns", "cards_played")
_RENAMED = {"unfinished_sittings": "unfinished_episodes", "meetings": "matchups"}

_Ratios = dict[tuple[str, str | int | None], tuple[str, str]]  # by figure and owner


def by_name(experiment: Experiment, setting: Setting, sums: Sums) -> Sums:
    """A chunk's sums as `sum_games` gives them today, whichever format they were stored in."""
    if not sums or isinstance(sums["variants"][0]["totals"], dict):
        return sums
    ratios = [_ratios(experiment, setting, variant) for variant in setting.variants]
    variants = [_variant(*each) for each in zip(ratios, sums["variants"], strict=True)]
    products = {}
    for pair, values in sums["products"].items():
        i, j = map(int, pair.split(","))
        products[pair] = dict(zip(_product_names(ratios[i], ratios[j]), values, strict=True))
    return {"blocks": sums["blocks"], "variants": variants, "products": products}


def _variant(ratios: _Ratios, counts: dict[str, Any]) -> dict[str, Any]:
    used = dict.fromkeys(name for ratio in ratios.values() for name in ratio if name != EPISODES)
    renamed = {_RENAMED.get(key, key): value for key, value in counts.items()}
    return renamed | {"totals": dict(zip(used, counts["totals"], strict=True))}


def _ratios(experiment: Experiment, setting: Setting, variant: Variant) -> _Ratios:
    games = GAMES if experiment.matches else EPISODES
    found: _Ratios = {(name, None): (name, games) for name in _COUNTED}
    if experiment.fun_figures:
        found |= {(name, None): (name, games) for name in _FUN}
        found["choice_share", None] = "real_choices", "turns"
    if experiment.matches:
        found |= {(f"{name}_per_match", None): (name, EPISODES) for name in _PER_MATCH}
    owners: list[str | int] = [*(player.name for player in variant.players), *range(setting.seats)]
    for owner in owners:
        seated = owner if experiment.tournament and isinstance(owner, str) else None
        found["win_rate", owner] = series_name("wins", owner), series_name(EPISODES, seated)
        found["points", owner] = series_name("points", owner), series_name(games, seated)
        if experiment.matches:
            game_wins = series_name("game_wins", owner)
            found["game_win_rate", owner] = game_wins, series_name(games, seated)
    return found


def _product_names(a: _Ratios, b: _Ratios) -> list[str]:
    """Within one variant, a product was stored in both orders, and both get one name."""
    shared = [(ratio, b[figure]) for figure, ratio in a.items() if figure in b]
    rivals = [a[name, owner] for name, owner in a if name == "win_rate" and isinstance(owner, str)]
    if a is b and len(rivals) == 2:
        shared += permutations(rivals, 2)
    pairs = dict.fromkeys((x, y) for left, right in shared for x in left for y in right)
    stored = [pair for pair in pairs if EPISODES not in pair]
    return [product_name(*(sorted(pair) if a is b else pair)) for pair in stored]
