"""Names for experiments, players and factors."""

import re
from collections import Counter
from collections.abc import Sequence
from pathlib import PurePath

from uno_sim import parse
from uno_sim.errors import InputError

LONGEST_FOLDER = 100  # characters
_LONGEST_FOLDER_BYTES = 220  # most file systems take 255, and a run may add a suffix
_NOT_IN_A_FOLDER_NAME = re.compile(r'[<>:"/\\|?*\x00-\x1f\ud800-\udfff]|^\.|[. ]$')
_WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|(com|lpt)[\d¹²³]|con(in|out)\$) *(\.|$)", re.I)
_TABLE_COLUMN = re.compile(
    r"games?|match(es)?|unfinished(_matches)?|players?_\d+|player|seat|seats_held|low|high|kind"
    r"|(game_)?win_rate|figure|baseline|estimate|se|p|p_holm|rating|rank|opponent|block|rotation"
    r"|variant|(match_)?winner|points_\d+|.+_(mean|low|high|sd|median|p95)"
    r"|turns|share|unit|edge|fair_share|cycle|beats|mean|difference|lead"
)


def folder_name(value: object) -> str:
    """An experiment's name, which every system must take as one folder inside `results`."""
    name = parse.name(value, LONGEST_FOLDER)
    if name != (safe := safe_folder_name(name)):
        raise InputError(
            f"{parse.shown(name)} can't name a folder on every system. Try {safe!r}, "
            "and choose the place with --out."
        )
    return name


def safe_folder_name(text: str) -> str:
    short = text.strip()[:LONGEST_FOLDER].encode(errors="replace")[:_LONGEST_FOLDER_BYTES]
    name = _NOT_IN_A_FOLDER_NAME.sub("_", short.decode(errors="ignore")) or "_"
    return f"_{name}"[:LONGEST_FOLDER] if _WINDOWS_DEVICE.match(name) else name


def factor_name(value: object) -> str:
    name = parse.name(value)
    if _TABLE_COLUMN.fullmatch(name.lower()):
        raise InputError(f"the tables already have a column {name!r}. Try '{name}_set'.")
    return name


def numbered(names: Sequence[str]) -> list[str]:
    """Gives a repeated name `_2`, `_3` and so on, past any that another player has."""
    taken, counts, result = set(names), Counter[str](), []
    for name in names:
        counts[name] += 1
        while counts[name] > 1 and f"{name}_{counts[name]}" in taken:
            counts[name] += 1
        result.append(name if counts[name] == 1 else f"{name}_{counts[name]}")
    return result


def told_apart(names: Sequence[str], files: Sequence[PurePath | None]) -> list[str]:
    """Names entrants from different files that share a name by their stems, or else folders."""
    result = list(names)
    for name in set(names):
        sharing = {i: file for i, file in enumerate(files) if file and names[i] == name}
        if part := _telling_part(set(sharing.values())):
            for index, file in sharing.items():
                result[index] = _parts(file)[part - 1]
    return result


def _telling_part(files: set[PurePath]) -> int:
    """Which part of their paths, counted from 1 at the stem, best tells the files apart."""
    variety = [len(set(parts)) for parts in zip(*map(_parts, files), strict=False)]
    return variety.index(max(variety)) + 1 if len(files) > 1 else 0


def _parts(file: PurePath) -> list[str]:
    return [file.stem, *(folder.name for folder in file.parents if folder.name)]
