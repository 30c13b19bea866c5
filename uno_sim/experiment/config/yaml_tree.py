"""The text of a file, however an editor saved it."""

import json
import re
import warnings
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML, MappingNode, ScalarNode, SequenceNode, YAMLError
from ruamel.yaml.error import MarkedYAMLError
from ruamel.yaml.reader import ReaderError

from uno_sim import parse
from uno_sim.errors import InputError
from uno_sim.experiment import limits
from uno_sim.experiment.config.nodes import ErrorCollector, Node, TreeLimit, too_deep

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
            if path.suffix.lower() in (".py", ".npz"):
                raise InputError(
                    f"{path} is no experiment. List it in one, or to rate a strategy, try"
                    f" `uno-sim tournament {path} heuristic random`."
                )
            return file.read(limits.FILE_BYTES + 1)
    except FileNotFoundError:
        raise InputError(f"There is no file {path}. {_nearest_file(path)}") from None
    except OSError as error:
        raise InputError(f"{path} can't be read: {error.strerror}.") from None


def _nearest_file(path: Path) -> str:
    beside = sorted(str(each) for suffix in SUFFIXES for each in path.parent.glob(f"*{suffix}"))
    if nearest := parse.nearest(path, beside):
        return f"Did you mean {nearest}?"
    return "`uno-sim init DIR` copies some experiments to start from."


_STANDARD_TAG = re.compile(
    r"tag:yaml.org,2002:(map|seq|str|int|float|bool|null|timestamp|merge|value)"
)
_TAB_INDENT = re.compile(r" *\t\s*[^\s#]")
_SLASH_COMMENT = re.compile(r"^[^#\n]*?(?<!\S)//", re.MULTILINE)
_LIKELY_FIXES = {
    "mapping values are not allowed": (
        "Check the indentation and the space after each colon, here and on the line above. "
        "Text with a colon in it needs quotes."
    ),
    "could not find expected ':'": "A key needs a colon and a space after it.",
    "expected ',' or": "Close the bracket, or add the missing comma.",
    "unknown escape character": "In double quotes, write a path with / in place of \\.",
    "escape sequence": "In double quotes, write a path with / in place of \\.",
    "undefined alias": "Text that starts with * needs quotes.",
    "end of stream": "Close the quote.",
    "another document": "A file holds one experiment: remove this ---.",
    "cannot start any token": "Put the text in quotes, and use spaces in place of tabs.",
}


def parse_tree(text: str, root: Node, errors: ErrorCollector) -> Node:
    """The tree of a text, whose origin and path are those of `root`."""
    try:
        document = _compose(_without_tabs(text, root, errors))
    except YAMLError as error:
        if "maximum depth" in str(getattr(error, "problem", "")):
            raise too_deep(root) from None
        errors.add(*_explain(error, text, root))
        errors.raise_any()
    except RecursionError:
        raise too_deep(root) from None
    except (ValueError, OverflowError, AssertionError) as error:  # a bad escape or directive
        raise root.error(f"this is not valid YAML: {error}.") from None
    return _Converter(errors).convert(document, root, 0) if document else root.holding(None)


def _compose(text: str) -> Any:
    yaml = YAML(typ="safe", pure=True)
    yaml.max_depth = 2 * limits.DEPTH  # before ruamel.yaml 0.19, Python's own limit stops it
    with warnings.catch_warnings(action="ignore"):
        return yaml.compose(text)


def _without_tabs(text: str, root: Node, errors: ErrorCollector) -> str:
    """A tab is a space, but for in YAML's indentation, where nobody can tell how wide it is."""
    lines = text.split("\n")
    if not _is_json(text):
        for number, line in enumerate(lines, 1):
            if _TAB_INDENT.match(line):
                errors.add(_on_line(root, number), "this line is indented with a tab. Use spaces.")
    return text.expandtabs(2)


def _is_json(text: str) -> bool:
    try:
        json.loads(text)
    except ValueError:
        return False
    return True


def _on_line(node: Node, line: int) -> Node:
    return replace(node, line=line) if node.line else node


def _explain(error: YAMLError, text: str, root: Node) -> tuple[Node, str]:
    if isinstance(error, ReaderError):
        line = text.expandtabs(2).count("\n", 0, error.position) + 1
        return _on_line(root, line), "there is a control character here. Save it as plain text."
    if not isinstance(error, MarkedYAMLError):
        return root, f"this is not valid YAML: {error}."
    problem = str(error.problem)
    if comment := _SLASH_COMMENT.search(text):
        line = text.count("\n", 0, comment.start()) + 1
        return _on_line(root, line), "a comment starts with #, not //. Change or remove it."
    # What was left open is noticed only further down.
    left_open = any(words in problem for words in ("expected ','", "expected ':'", "end of stream"))
    mark = (left_open and error.context_mark) or error.problem_mark
    fixes = (fix for words, fix in _LIKELY_FIXES.items() if words in problem)
    fix = next(fixes, "Check the indentation, brackets and quotes.")
    return _on_line(root, mark.line + 1), f"this is not valid YAML ({problem}). {fix}"


class _Converter:
    def __init__(self, errors: ErrorCollector) -> None:
        self.errors, self.limit = errors, TreeLimit()

    def convert(self, yaml: Any, node: Node, depth: int) -> Node:
        self.limit.spend(node, depth, len(yaml.value) if isinstance(yaml, ScalarNode) else 0)
        if not _STANDARD_TAG.fullmatch(str(yaml.tag)):
            self.errors.add(node, f"the tag {parse.shown(yaml.tag)} is not allowed. Remove it.")
        if isinstance(yaml, MappingNode):
            return node.holding(self._mapping(yaml, node, depth + 1))
        if isinstance(yaml, SequenceNode):
            return node.holding(self._sequence(yaml, node, depth + 1))
        return node.holding(None if str(yaml.tag).endswith(":null") else _text(yaml))

    def _sequence(self, yaml: Any, node: Node, depth: int) -> list[Node]:
        if _splits_a_number(yaml.value):
            self.errors.add(
                node,
                "a comma inside a number splits it in two here. Write numbers as 0.5 and 1_000, "
                "and put a space after each comma between them.",
            )
            return []
        return [
            self.convert(each, _on_line(node, each.start_mark.line + 1), depth)
            for each in yaml.value
        ]

    def _mapping(self, yaml: Any, node: Node, depth: int) -> dict[str, Node]:
        found: dict[str, Node] = {}
        merged: dict[str, Node] = {}
        for key, value in _rejoin_numbers(yaml.value):
            child = _on_line(node, key.start_mark.line + 1)
            if not isinstance(key, ScalarNode):
                self.errors.add(child, "a key must be a word, not a list or a mapping.")
            elif str(key.tag).endswith(":merge"):
                for source in self.convert(value, child, depth).listed():
                    merged = self.errors.entries(source) | merged
            else:
                self.limit.spend(child, depth, len(key.value))
                child = replace(child, path=node.below(_text(key)))
                self.errors.put(found, _text(key), self.convert(value, child, depth))
        return merged | found


def _text(scalar: Any) -> str:
    """Its text, with the two halves in which JSON escapes an emoji put together."""
    return scalar.value.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _touch(left: Any, right: Any) -> bool:
    """Whether two values are digits with nothing but a comma between them."""
    return (
        all(isinstance(each, ScalarNode) and not each.style for each in (left, right))
        and left.value[-1:].isdigit()
        and right.value[:1].isdigit()
        and right.start_mark.index == left.end_mark.index + 1
    )


def _splits_a_number(items: list[Any]) -> bool:
    """True for `[0,5, 1]` and `[1,000]`, but not for `[2,4,6]`."""
    touching = [right for left, right in pairwise(items) if _touch(left, right)]
    spaced = any(b.start_mark.index > a.end_mark.index + 1 for a, b in pairwise(items))
    return any(spaced or re.match(r"0\d", right.value) for right in touching)


def _rejoin_numbers(pairs: list[tuple[Any, Any]]) -> list[tuple[Any, Any]]:
    """YAML reads `{target: 1,000}` as a target of 1 and an empty key 000."""
    joined: list[tuple[Any, Any]] = []
    for key, value in pairs:
        if joined and value.value == "" and _touch(before := joined[-1][1], key):
            number = ScalarNode(
                before.tag, f"{before.value},{key.value}", before.start_mark, key.end_mark
            )
            joined[-1] = (joined[-1][0], number)
        else:
            joined.append((key, value))
    return joined
