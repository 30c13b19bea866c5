"""What makes two runs the same experiment, so that one may go on from the other's folder.

Two manifests are compared by what they mean, and not by their text, as the older may come from an
earlier version or from another place. So:

- keys that cannot change a game or a stored sum are left out;
- a key that only one of them has counts, in the other, as its default (see `upgrade`);
- a strategy's file counts by its name and its hash, wherever it is.
"""

import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from uno_sim.experiment.model import COUNTS, RUN_KEYS
from uno_sim.experiment.resolved import SECTIONS, entries_in, factor_values, is_entry, with_labels
from uno_sim.results.storage.manifest import Manifest, as_json
from uno_sim.results.storage.upgrade import class_hashes_compare, later_parameters, with_later_keys
from uno_sim.workers.loading.house_rules import hash_key
from uno_sim.workers.loading.objects import REFERENCE
from uno_sim.workers.loading.source import is_same_code

_DIFFERENCES_SHOWN = 5
_FINGERPRINT = re.compile(r"[0-9a-f]{64}\+")
_INSTANCE_HASH = re.compile(r"-[0-9a-f]{8}$")  # ends the reference to an instance from Python


def differences(
    old: Manifest, new: Manifest, *, any_count: bool = False, any_name: bool = False
) -> list[str]:
    """Why `new` cannot go on from `old`. There is no reason if they are the same experiment.

    The name changes no game, but without `any_name` it counts: results/a-2 may belong to a-2.yaml.
    """
    # An entrant that took too long to load left neither a hash nor its parameters.
    let_in = _timed_out(old, new) - old["hashes"].keys()
    comparison = _Comparison(new["files"], let_in, not class_hashes_compare(old, new))
    found = list(comparison.changes("", _compared(old), _compared(new)))
    if not any_name and (was := old["plan"]["name"]) != (name := new["plan"]["name"]):
        found.append(f"name was {_brief(was)} and is now {_brief(name)}")
    if not any_count and (count := new["plan"]["count"]) < (before := old["plan"]["count"]):
        found.append(f"the count was {before:,} and is now smaller, {count:,}")
    found += source_changes(old, new)
    if not found and (lone := (new["hashes"].keys() ^ old["hashes"].keys()) - let_in):
        found.append(f"{', '.join(sorted(lone))} loads in only one")
    return found


def source_changes(old: Manifest, new: Manifest) -> list[str]:
    """What has changed in the engine, and in the strategies that both have."""
    then, now = old["versions"].get("engine"), new["versions"]["engine"]
    found = [] if then == now else [f"the engine version was {then} and is now {now}"]
    unknown = unverifiable(old, new)
    return found + [
        f"the source or data of {name} has changed"
        for name, hashes in new["hashes"].items()
        if name not in unknown and not is_same_code(old["hashes"].get(name, hashes), hashes)
    ]


def unverifiable(old: Manifest, new: Manifest) -> set[str]:
    """The players whose two hashes differ without showing that they were edited.

    These are classes given from Python. Only playing stored games again can tell.
    """
    if class_hashes_compare(old, new):
        return set()
    names = {
        key.rpartition(".")[0]
        for key, value in factor_values(old["experiment"])
        if _has_class(value)
    }
    names |= {entry["name"] for entry in entries_in(old["experiment"]) if _has_class(entry)}
    names |= set(map(hash_key, names))
    return {name for name in names if old["hashes"].get(name) != new["hashes"].get(name)}


def still_disqualified(old: Manifest, new: Manifest) -> dict[str, str]:
    """Who stays out, and why. Nobody does if a higher `time_limit` starts the tournament again."""
    return {} if _timed_out(old, new) else dict(old["disqualified"])


def listed(found: list[str]) -> str:
    """The first few differences, for a message."""
    more = len(found) - _DIFFERENCES_SHOWN
    return "; ".join(found[:_DIFFERENCES_SHOWN]) + (f"; and {more} more" if more > 0 else "")


def _timed_out(old: Manifest, new: Manifest) -> set[str]:
    """The entrants that lost their places to a limit which has since been raised."""
    before, now = (each["experiment"].get("time_limit", 0) for each in (old, new))
    too_slow = {name for name, why in old["disqualified"].items() if "`time_limit`" in why}
    return too_slow if now > before else set()


def _has_class(value: Any) -> bool:
    return f'"{REFERENCE}' in json.dumps(value)


def _compared(manifest: Manifest) -> dict[str, Any]:
    """The keys of its experiment that could change a game or a stored sum."""
    keys = as_json(with_later_keys(with_labels(manifest)))
    keys["what is counted"] = "matches" if manifest["plan"]["matches"] else "games"
    left_out = {*COUNTS, *(name for name, key in RUN_KEYS.items() if not key.changes_games)}
    kept = {key: value for key, value in keys.items() if key not in left_out}
    if seconds := keys.get("seconds"):  # the sums hold minutes, but unscaled
        kept["seconds"] = {k: v for k, v in seconds.items() if not k.startswith("scale_")}
    return kept


@dataclass(frozen=True)
class _Comparison:
    files: Mapping[str, str]  # the strategies' files, as the new manifest names them
    let_in: set[str]
    any_instance: bool  # whether the hashes in references to instances say nothing

    def changes(self, path: str, old: Any, new: Any, ordered: bool = False) -> Iterator[str]:
        """Factors and their labels are `ordered`, as the first label is the baseline."""
        if json.dumps(old) == json.dumps(new) or self._is_same_strategy(old, new):
            return
        if {type(old), type(new)} == {int, float} and old == new:  # a default of 5 is read as 5.0
            return
        if path in ("players", "entrants") and old and new and _names(old) != _names(new):
            yield _other_line_up(path, old, new)
            return
        if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
            old, new = dict(enumerate(old, 1)), dict(enumerate(new, 1))
        if not (isinstance(old, dict) and isinstance(new, dict)):
            yield f"{path} was {_brief(old)} and is now {_brief(new)}"
            return
        if is_entry(old) and is_entry(new):
            if old["name"] == new["name"] and old["name"] in self.let_in:
                return
            old = old | {"params": later_parameters(old, new) | old["params"]}
        if ordered and old.keys() == new.keys() and list(old) != list(new):
            yield f"{path} is in another order"
        for key in old | new:
            inner = f"{path}.{key}" if path else key
            in_order = inner in SECTIONS or path in SECTIONS
            yield from self.changes(inner, old.get(key), new.get(key), in_order)

    def _is_same_strategy(self, old: Any, new: Any) -> bool:
        """Whether two references differ only in ways that are left to the hashes."""
        if not (isinstance(old, str) and isinstance(new, str)):
            return False
        if _FINGERPRINT.match(new):  # as a training lists those of its further files
            return is_same_code([old], [new])
        if new.startswith(REFERENCE):
            return self.any_instance and _INSTANCE_HASH.sub("", old) == _INSTANCE_HASH.sub("", new)
        is_file = new in self.files or new.rpartition(":")[0] in self.files
        return is_file and re.split(r"[/\\]", old)[-1] == re.split(r"[/\\]", new)[-1]


def _other_line_up(path: str, old: list[dict[str, Any]], new: list[dict[str, Any]]) -> str:
    before, now = _short(_names(old)), _short(_names(new))
    if before != now:
        return f"the {path} were {before} and are now {now}"
    # Cut short, two lists of a whole class look the same.
    changes = [
        f"{verb} {_short(_names(only))}"
        for verb, these, others in (("lost", old, new), ("gained", new, old))
        if (only := [each for each in these if all(each["name"] != o["name"] for o in others)])
    ]
    return f"the {path} have {' and '.join(changes) or 'another order'}"


def _names(players: list[dict[str, Any]]) -> str:
    return f"[{', '.join(player['name'] for player in players)}]"


def _brief(value: Any) -> str:
    return _short("not set" if value is None else json.dumps(value, ensure_ascii=False))


def _short(text: str) -> str:
    return text if len(text) <= 60 else f"{text[:59]}…"
