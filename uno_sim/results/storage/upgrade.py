"""The one place that knows how earlier releases stored things.

A manifest goes through `upgraded` when it is read, and a chunk's sums through `sums_by_name`. All
other code then sees only today's forms. Nothing on disk changes until a run goes on from a folder,
which then writes today's manifest beside the old chunks. So sums are told apart by their shape.

The lists of names here describe what is on users' disks, and must never follow a change elsewhere.
"""

import re
from collections.abc import Mapping
from copy import deepcopy
from itertools import permutations
from pathlib import Path
from typing import Any

from uno_sim.experiment.model import RUN_KEYS, Plan, SettingPlan, VariantPlan, default_of
from uno_sim.experiment.resolved import (
    SECTIONS,
    entries_in,
    factor_values,
    files_in,
    labelled_levels,
    varied_keys,
)
from uno_sim.files import checksum, read_record, write_record
from uno_sim.results.aggregate.ratios import EPISODES, GAMES, product_name, series_name
from uno_sim.results.aggregate.sums import Sums
from uno_sim.rules.options import PRESETS, Rules, Traits
from uno_sim.workers.loading.installed import built_in, built_in_names

# What format 1 measured, in the order of its sums.
_COUNTED = ("turns", "cards_played", "cards_drawn", "jump_ins", "stacks")
_FUN = ("lead_changes", "comeback", "largest_draw", "longest_wait")
_PER_MATCH = ("games", "turns", "cards_played")
_FIGURES = (
    *(*_COUNTED, *_FUN, "choice_share"),
    *(f"{name}_per_match" for name in _PER_MATCH),
    *("win_rate", "points", "game_win_rate"),
)
_RENAMED = {"unfinished_sittings": "unfinished_episodes", "meetings": "matchups"}
# The plots that the releases drew, as globs without a suffix.
_PLOTS = (
    *("ratings", "head-to-head", "head-to-head-[0-9]*", "effect-*", "mean-*", "lengths"),
    *("length-tail", "players", "seats", "skill", "unfinished", "trade_off"),
)
_ABSOLUTE = re.compile(r"(?:[A-Za-z]:)?[/\\]")  # on any system

_Ratios = dict[tuple[str, str | int | None], tuple[str, str]]  # by figure and owner


def upgraded(manifest: dict[str, Any]) -> dict[str, Any]:
    """With today's names, and the keys that format 1 lacked. `format` still says who wrote it."""
    if manifest["format"] > 1:
        is_released = manifest["versions"].get("uno_sim") == "0.1.0"
        return _with_champion_1(manifest) if is_released else manifest
    files = filter(_ABSOLUTE.match, files_in(manifest["experiment"]))
    settings = [
        setting | {"variants": [{"rules": {}} | variant for variant in setting["variants"]]}
        for setting in manifest["settings"]
    ]
    return manifest | {
        "plan": {"precision": {}, "seconds": None} | manifest["plan"],
        "settings": settings,
        "figures": manifest.get("figures", list(_FIGURES)),
        "files": manifest.get("files", dict.fromkeys(files, "")),  # their distance is unknown
    }


def class_hashes_compare(old: Mapping[str, Any], new: Mapping[str, Any]) -> bool:
    """A class is hashed by its bytecode, and format 1 also hashed our own code with it."""
    pythons = {str(each["versions"].get("python")).rpartition(".")[0] for each in (old, new)}
    return old["format"] > 1 and len(pythons) == 1


def with_later_keys(resolved: Mapping[str, Any]) -> dict[str, Any]:
    """A stored experiment with today's keys that it lacks, at the values it was played with."""
    found, traits = deepcopy(dict(resolved)), vars(Traits())
    varied = varied_keys(found)  # a player without a trait that is varied follows the factor
    for entry in entries_in(found):
        entry |= {k: v for k, v in traits.items() if k not in entry and k not in varied}
    keys = {name: default_of(name) for name, key in RUN_KEYS.items() if not key.optional}
    return keys | traits | found | {"rules": _implied_rules(found) | found.get("rules", {})}


def later_parameters(old: Mapping[str, Any], new: Mapping[str, Any]) -> dict[str, Any]:
    """The parameters that a built-in has gained since, where the player has their defaults.

    A user's strategy may have inherited them from any built-in. Its own would change its hash.
    """
    added = {name: value for name, value in new["params"].items() if name not in old["params"]}
    owners = [new["strategy"]] if new["strategy"] in built_in_names() else built_in_names()
    return {
        name: value
        for name, value in added.items()
        for declared in (built_in(owner).load().parameters() for owner in owners)
        if name in declared and declared[name].default == value
    }


def record_files(folder: Path, manifest: dict[str, Any]) -> None:
    """Gives a results folder the record of its files, which the releases did not keep.

    Only tables of format 2 have checksums. Any other file may have been edited, so it is recorded
    with no checksum, and is set aside when it is out of date.
    """
    if "manifest.json" in (record := read_record(folder)):
        return
    plots = (path for name in _PLOTS for path in folder.glob(f"plots/{name}.[ps][nv]g"))
    drawn = [f"plots/{path.name}" for path in plots if b"uno-sim" in path.read_bytes()[:4096]]
    found: dict[str, list[str]] = {name: [] for name in ("report.html", *drawn)}
    for name in manifest.get("tables", ()):
        found[f"{name}.csv"] = list(filter(None, [manifest.get("checksums", {}).get(name)]))
    found["manifest.json"] = [checksum((folder / "manifest.json").read_bytes())]
    write_record(folder, {k: v for k, v in found.items() if (folder / k).exists()} | record)


def record_checkpoint(file: Path) -> None:
    """As `record_files`, for a checkpoint that has proved readable."""
    if file.name not in (record := read_record(file.parent)):
        write_record(file.parent, record | {file.name: [checksum(file.read_bytes())]})


def sums_by_name(plan: Plan, setting: SettingPlan, sums: Sums) -> Sums:
    """From the sums of format 1, which stored totals and products as lists by position."""
    ratios = [_ratios(plan, setting, variant) for variant in setting.variants]
    variants = [_variant(*each) for each in zip(ratios, sums["variants"], strict=True)]
    products = {}
    for pair, values in sums["products"].items():
        i, j = map(int, pair.split(","))
        products[pair] = dict(zip(_product_names(ratios[i], ratios[j]), values, strict=True))
    return {"blocks": sums["blocks"], "variants": variants, "products": products}


def are_by_position(sums: Sums) -> bool:
    return isinstance(sums["variants"][0]["totals"], list)


def _with_champion_1(manifest: dict[str, Any]) -> dict[str, Any]:
    """What it calls `champion` is now `champion_1`. Players and labels keep their names."""

    def renamed(value: Any) -> Any:
        return "champion_1" if value == "champion" else value

    experiment = deepcopy(manifest["experiment"])
    for entry in entries_in(experiment):
        entry["strategy"] = renamed(entry["strategy"])
        entry["params"] = {key: renamed(value) for key, value in entry["params"].items()}
    for factors in (experiment.get(section, {}) for section in SECTIONS):
        for name, levels in factors.items():
            if isinstance(levels, dict):
                for keys in levels.values():
                    keys |= {key: renamed(value) for key, value in keys.items()}
            elif "champion" in levels:
                factors[name] = labelled_levels(manifest, name, list(map(renamed, levels)))
    return manifest | {"experiment": experiment}


def _implied_rules(experiment: Mapping[str, Any]) -> dict[str, Any]:
    """An option that it does not name is newer than it, or follows a preset that is varied."""
    names = [value for key, value in factor_values(experiment) if key == "preset"]
    if not names:
        return vars(Rules())
    names.append(experiment["rules"].get("preset", "baratov"))  # for a label that sets none
    first, *others = (vars(PRESETS.get(name, Rules())) for name in names)
    return {key: value for key, value in first.items() if all(o[key] == value for o in others)}


def _variant(ratios: _Ratios, counts: dict[str, Any]) -> dict[str, Any]:
    used = dict.fromkeys(name for ratio in ratios.values() for name in ratio if name != EPISODES)
    renamed = {_RENAMED.get(key, key): value for key, value in counts.items()}
    return renamed | {"totals": dict(zip(used, counts["totals"], strict=True))}


def _ratios(plan: Plan, setting: SettingPlan, variant: VariantPlan) -> _Ratios:
    games = GAMES if plan.matches else EPISODES
    found: _Ratios = {(name, None): (name, games) for name in _COUNTED}
    if plan.fun_figures:
        found |= {(name, None): (name, games) for name in _FUN}
        found["choice_share", None] = "real_choices", "turns"
    if plan.matches:
        found |= {(f"{name}_per_match", None): (name, EPISODES) for name in _PER_MATCH}
    owners: list[str | int] = [*variant.names, *range(setting.seats)]
    for owner in owners:
        seated = owner if plan.tournament and isinstance(owner, str) else None
        found["win_rate", owner] = series_name("wins", owner), series_name(EPISODES, seated)
        found["points", owner] = series_name("points", owner), series_name(games, seated)
        if plan.matches:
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
