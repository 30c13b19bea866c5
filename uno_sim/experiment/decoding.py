"""The text of a file, however an editor saved it."""

import json
import re
from pathlib import Path

from uno_sim import values
from uno_sim.errors import InputError
from uno_sim.experiment import limits
from uno_sim.experiment.nodes import Node

SUFFIXES = (".yaml", ".yml", ".json")
# What comes along when a file is pasted from a web page or a chat.
_ODD_SPACES = re.compile(r"(?:^|(?<=[:,-]))[ \u00a0]+", re.MULTILINE)
_FENCE = re.compile(r"^```\w*$", re.MULTILINE)


def read_text(path: Path) -> str:
    data = _read_bytes(path)
    if len(data) > limits.FILE_BYTES:
        raise InputError(f"{path} is larger than the limit of {limits.FILE_BYTES // 1024} KiB.")
    encoding = json.detect_encoding(data)  # YAML tells its encodings apart as JSON does
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        line = error.object[: error.start].decode(encoding, "replace").count("\n") + 1
        raise Node(None, str(path), line).error(
            "this is not UTF-8 or UTF-16 text. Save the file as UTF-8."
        ) from None
    lines = re.split(r"\r*\n|\r", text.lstrip("\ufeff").rstrip("\x1a"))
    text = "\n".join(line.rstrip() for line in lines)
    return _ODD_SPACES.sub(lambda spaces: " " * len(spaces[0]), _FENCE.sub("", text))


def _read_bytes(path: Path) -> bytes:
    try:
        if path.is_dir():
            raise InputError(f"{path} is a folder. Name an experiment file.")
        with path.open("rb") as file:
            return file.read(limits.FILE_BYTES + 1)
    except FileNotFoundError:
        raise InputError(f"There is no file {path}. {_nearest_file(path)}") from None
    except OSError as error:
        raise InputError(f"{path} can't be read: {error.strerror}.") from None


def _nearest_file(path: Path) -> str:
    beside = sorted(str(each) for suffix in SUFFIXES for each in path.parent.glob(f"*{suffix}"))
    if nearest := values.nearest(path, beside):
        return f"Did you mean {nearest}?"
    return "`uno-sim init DIR` copies some experiments to start from."
