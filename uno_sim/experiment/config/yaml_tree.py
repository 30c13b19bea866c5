"""Reads a YAML or JSON file into a tree of nodes that know their lines.

ruamel.yaml decodes and composes the bytes, and builds no objects: every value stays text until its
key reads it. What is left for this module is to say what is wrong in words, to bound the tree's
size, and to stop YAML from splitting `1,000` in two.
"""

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


def read_tree(path: Path, errors: ErrorCollector) -> Node:
    data = _read_bytes(path)
    if len(data) > limits.FILE_BYTES:
        raise InputError(f"{path} is larger than the limit of {limits.FILE_BYTES // 1024} KiB.")
    return parse_tree(data, Node(None, str(path), 1), errors)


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
# YAML takes a no-break space for a letter, and would move an indented key to the top level.
_REFUSED = {
    r"^ *\t\s*?[^\s#]": "this line is indented with a tab. Use spaces.",
    r"^ *-?\xa0|^[^#\n'\"]*:\xa0": "this line has a no-break space. Use ordinary spaces.",
}
_LIKELY_FIXES = {
    "mapping values are not allowed": (
        "Check the indentation and the space after each colon, here and on the line above. "
        "Text with a colon in it needs quotes."
    ),
    "could not find expected ':'": "A key needs a colon and a space after it.",
    "expected ',' or": "Close the bracket, or add a comma. A comment starts with #, not //.",
    "unknown escape character": "In double quotes, write a path with / in place of \\.",
    "escape sequence": "In double quotes, write a path with / in place of \\.",
    "undefined alias": "Text that starts with * needs quotes.",
    "end of stream": "Close the quote.",
    "another document": "A file holds one experiment: remove this ---.",
    "character '`'": "Remove the lines of ``` around the text.",
    "cannot start any token": "Put the text in quotes.",
}


def parse_tree(source: str | bytes, root: Node, errors: ErrorCollector) -> Node:
    """The tree of a text, whose origin and path are those of `root`."""
    try:
        document = _compose(source)
    except ReaderError as error:
        raise _unreadable(error, root) from None
    except MarkedYAMLError as error:
        if "maximum depth" in str(error.problem):
            raise too_deep(root) from None
        text = _text_at(error.problem_mark)
        _refuse_odd_spaces(text, root)
        if "\t" in text:  # YAML allows one between words, and ruamel.yaml does not
            return parse_tree(text.replace("\t", " "), root, errors)
        raise _invalid(error, root) from None
    except RecursionError:
        raise too_deep(root) from None
    except (YAMLError, ValueError, OverflowError, AssertionError) as error:  # such as a bad escape
        raise root.error(f"this is not valid YAML: {error}.") from None
    if document is None:
        return root.holding(None)
    _refuse_odd_spaces(_text_at(document.start_mark), root)
    return _Converter(errors).convert(document, root, 0)


def _compose(source: str | bytes) -> Any:
    yaml = YAML(typ="safe", pure=True)
    yaml.max_depth = 2 * limits.DEPTH  # before ruamel.yaml 0.19, Python's own limit stops it
    with warnings.catch_warnings(action="ignore"):
        return yaml.compose(source)


def _text_at(mark: Any) -> str:
    """The whole of the decoded text that a mark points into."""
    return str(mark.buffer).removesuffix("\0")


def _refuse_odd_spaces(text: str, root: Node) -> None:
    if text.lstrip("\ufeff").lstrip().startswith("{"):  # JSON may be indented anyhow
        return
    for number, line in enumerate(text.splitlines(), 1):
        for pattern, reason in _REFUSED.items():
            if re.search(pattern, line):
                raise _on_line(root, number).error(reason)


def _on_line(node: Node, line: int) -> Node:
    return replace(node, line=line) if node.line else node


def _unreadable(error: ReaderError, root: Node) -> InputError:
    what = "a control character" if error.encoding == "unicode" else "a byte that is not UTF-8"
    return replace(root, line=0).error(
        f"there is {what} ({error.character:#04x}) at position {error.position + 1:,}."
        " Save the file as UTF-8 plain text."
    )


def _invalid(error: MarkedYAMLError, root: Node) -> InputError:
    problem = str(error.problem)
    # What was left open is noticed only further down.
    left_open = any(words in problem for words in ("expected ','", "expected ':'", "end of stream"))
    mark = (left_open and error.context_mark) or error.problem_mark
    fixes = (fix for words, fix in _LIKELY_FIXES.items() if words in problem)
    fix = next(fixes, "Check the indentation, brackets and quotes.")
    return _on_line(root, mark.line + 1).error(f"this is not valid YAML ({problem}). {fix}")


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
