"""A reader who types in every example of a page, from the top, in a folder made by `uno-sim init`.

| a block of | is |
|---|---|
| `python` or `yaml` whose first line is `# NAME.py` or `# NAME.yaml` | saved as that file |
| `js` whose first line is `// NAME.js` | saved as that file |
| `python` whose first line is `# uno_sim/PATH.py` | a quotation, which that file must contain |
| other `python` | run, in one namespace for the page |
| other `yaml` | played as an experiment, with some players if it names none |
| `console` | run where a line starts with `$`; the other lines are output |
| `sh` | run, line by line |
| `toml`, `json` | parsed |
| `text`, `diff` | output or a sketch, with nothing to run |

Any other language or program fails, so that nothing is passed over unseen. Every run is cut to a
few games. A page may speak of the reader's own `mine.py`, `experiment.yaml`, `submissions/`,
trained policy or `results/NAME` without making it: see `Reader.provide`.
"""

import inspect
import json
import re
import shlex
import shutil
import socket
import subprocess
import sys
import time
import tomllib
from contextlib import ExitStack
from functools import wraps
from pathlib import Path
from unittest import mock

import pytest
from click.testing import CliRunner
from manual.pages import PROJECT
from ruamel.yaml import YAML

import uno_sim
from uno_sim.advice.reviewing import review
from uno_sim.cli import cli

MOST = {"games": 120, "matches": 8, "generations": 2, "final_games": 120, "training": 20}
# What a search or a training needs for one round.
MOST_GAMES_OF = {"design": 4000, "train": 600, "review": 4}
PLAYING = (
    "simulate",
    "run",
    "tournament",
    "compare",
    "tune",
    "train",
    "design",
    "check",
    "advise",
    "adapt",
    "coach",
)
MINE = """\
from uno_sim import ATTACKS, WILDS, Strategy, parameter


class Mine(Strategy):
    danger: int = parameter(2, low=0, high=7)
    weight_colour: float = parameter(1.0, low=0, high=3)

    def score(self, view, card):
        if card in ATTACKS and view.hand_sizes[1] <= self.danger:
            return 100
        return -1 if card in WILDS else self.weight_colour * view.held(card.colour)
"""


class Reader(ExitStack):
    """Works in the current folder. On leaving, it ends the programs that it started."""

    def __init__(self, *, shrink=True):
        super().__init__()
        self.shrink = shrink
        self.scope = {"__name__": "a_cell"}
        self.printed = {}  # by the name of the command
        self.ports = {}  # a free one for each that the page names
        uno_sim.init(".")
        if shrink:
            less = mock.patch.multiple(review, TURNS_FOR_A_GAME=1e5, TURNS_FOR_A_RUN=1e5)
            self.enter_context(less)
            for file in Path("experiments").glob("*.yaml"):
                self.save(file, file.read_text(encoding="utf-8"))

    def follow(self, language, text):
        text = self.with_free_ports(text)
        named = re.match(r"(?:#|//) ([\w/]+\.(?:py|yaml|js))\n", text)
        if named and named[1].startswith("uno_sim/"):
            assert_quoted(text[named.end() :], PROJECT / named[1])
            return
        if named:
            self.save(Path(named[1]), text)
            if language == "yaml":
                self.provide(text)
                self.uno_sim("review" if is_a_record(text) else "check", named[1])
        elif language == "python":
            self.provide(text)
            self.python(text, self.scope)
        elif language == "yaml":
            self.play(text)
        elif language in ("console", "sh"):
            for words in commands_in(text, prompt="$ " * (language == "console")):
                self.command(*words)
        elif language in ("toml", "json"):
            (tomllib if language == "toml" else json).loads(text)
        else:
            assert language in ("text", "diff"), f"Nothing runs a block of {language!r}:\n{text}"

    def python(self, code, scope):
        with pytest.MonkeyPatch.context() as patch:
            for name in set(PLAYING) & set(dir(uno_sim)) if self.shrink else ():
                patch.setattr(uno_sim, name, shrunk(name, getattr(uno_sim, name)))
            exec(compile(code, "<the page>", "exec"), scope)

    def save(self, file, text):
        if file.suffix == ".yaml" and self.shrink and not is_a_record(text):
            most = MOST | {"games": MOST_GAMES_OF["design"]} if "\ngoal:" in text else MOST
            text = re.sub(r"(?m)^(games|matches): *[\d_]+", lambda m: f"{m[1]}: {most[m[1]]}", text)
            if not re.search(r"(?m)^(games|matches):", text):
                text += f"games: {most['games']}\n"
        file.parent.mkdir(exist_ok=True, parents=True)
        file.write_text(text, encoding="utf-8")

    def play(self, text):
        keys = YAML(typ="safe").load(text)
        if not re.search(r"\b(players|entrants):", text):
            text += "players: [hold_wilds, random]\n"
        self.provide(text)
        self.save(Path("example.yaml"), text)
        self.uno_sim("design" if "goal" in keys else "run", "example.yaml")

    def provide(self, text):
        """Makes the reader's own files that this example speaks of, unless the page has."""

        def lacks(name):
            return re.search(rf"(?<![\w/]){re.escape(name)}\b", text) and not Path(name).exists()

        if lacks("mine.py") or lacks("experiment.yaml"):
            Path("mine.py").exists() or self.save(Path("mine.py"), MINE)
        if lacks("experiment.yaml"):
            self.save(Path("experiment.yaml"), "players: [mine.py, random]\n")
        if lacks("submissions"):
            for name in ("ann", "bob", "cy"):
                self.save(Path(f"submissions/{name}.py"), MINE.replace("Mine", name.title()))
        if lacks(policy := "results/policy/policy.npz"):
            Path(policy).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(PROJECT / "strategies/learned.npz", policy)
        for name in re.findall(r"\bstrategies/\w+\.yaml", text):  # in a checkout
            self.save(Path(name), (PROJECT / name).read_text(encoding="utf-8"))
        for file in Path("experiments").glob("*.yaml"):
            if lacks(f"results/{file.stem}"):
                self.uno_sim("run", str(file))

    def command(self, program, *arguments):
        self.provide(" ".join(arguments))
        match [program, *arguments]:
            case ["uno-sim", *_]:
                self.uno_sim(*arguments)
            case ["python", "-c", code]:
                self.python(code, {})
            case ["dask", *_, "&"]:
                self.start(*arguments[:-1])
            case ["make", target]:
                self.make(target)
            # `.ci/run` installs the project and runs its tests. Here the names must be right.
            case ["pip", "install", *_, wanted]:
                project = tomllib.loads((PROJECT / "pyproject.toml").read_text())["project"]
                assert set(re.findall(r"\w+", wanted)) <= set(project["optional-dependencies"])
            case ["python", "-m", "venv", _] | [".", ".venv/bin/activate"] | ["pytest", *_]:
                pass
            case _:
                raise AssertionError(f"Nothing runs `{program}`: teach {__file__}.")

    def uno_sim(self, name, *arguments):
        arguments = shrunk_flags(name, list(arguments)) if self.shrink else arguments
        ran = CliRunner().invoke(
            cli, [name, *arguments], input="auto\nquit\n", catch_exceptions=False
        )
        assert ran.exit_code == 0, f"uno-sim {name} {shlex.join(arguments)}\n{ran.output}"
        self.printed[name] = ran.stdout

    def make(self, target):
        """The target must exist, and what it asks of uno-sim is played."""
        dry_run = ["make", "--dry-run", "--directory", PROJECT, target]
        recipe = subprocess.run(dry_run, check=True, capture_output=True, text=True).stdout
        for line in re.findall(r"/uno-sim (.*)", recipe):
            self.uno_sim(*shlex.split(line))

    def with_free_ports(self, text):
        """So that the examples reach only the cluster that they start."""

        def free(named):
            if named[2] not in self.ports:
                with socket.create_server(("127.0.0.1", 0)) as server:
                    self.ports[named[2]] = server.getsockname()[1]
            return f"{named[1]}{self.ports[named[2]]}"

        return re.sub(r"(--port |127\.0\.0\.1:|localhost:)(\d{4,5})\b", free, text)

    def start(self, role, *arguments):
        log = Path(f"dask-{role}.log")
        output = self.enter_context(log.open("w"))
        command = [sys.executable, "-m", "dask", role, *arguments]
        process = self.enter_context(subprocess.Popen(command, stdout=output, stderr=output))
        self.callback(process.terminate)
        deadline = time.monotonic() + 120
        while not re.search("Scheduler at|Registered to", log.read_text()):
            assert process.poll() is None, log.read_text()
            assert time.monotonic() < deadline, log.read_text()
            time.sleep(0.1)


def is_a_record(text):
    return "\nmoves:" in text


def commands_in(text, prompt):
    """The words of each command. One goes on after a backslash, or until its quotes are closed."""
    lines = iter(text.replace("\\\n", " ").splitlines())
    for line in lines:
        if line.startswith(prompt):
            while re.sub(r" #.*", "", line).count('"') % 2:
                line += next(lines)
            for part in line.removeprefix(prompt).split(" && "):
                if words := shlex.split(part, comments=True):
                    yield words


def limits(name):
    return MOST | {"games": MOST_GAMES_OF.get(name, MOST["games"])}


def shrunk_flags(name, arguments):
    command = cli.get_command(None, name)
    assert command, f"There is no `uno-sim {name}`."
    flags = {flag for parameter in command.params for flag in parameter.opts}
    from_file = name != "coach" and any(each.endswith(".yaml") for each in arguments)
    sized = from_file or "--matches" in arguments
    for key, most in limits(name).items():
        flag = "--" + key.replace("_", "-")
        if flag in arguments:
            at = arguments.index(flag) + 1
            arguments[at] = str(min(int(arguments[at]), most))
        elif flag in flags and key != "matches" and not (key == "games" and sized):
            arguments += [flag, str(most)]
    if "--jobs" in flags and "--scheduler" not in arguments:
        arguments += ["--jobs", "1"]
    return [*arguments, *flags & {"--no-report"}]


def shrunk(name, function):
    parameters = inspect.signature(function).parameters
    most = limits(name)

    def cut(keys):
        return {key: min(each, most[key]) if key in most else each for key, each in keys.items()}

    @wraps(function)
    def smaller(*arguments, **keys):
        arguments = [cut(each) if isinstance(each, dict) else each for each in arguments]
        from_file = name in ("run", "design", "adapt")
        usual = {key: most[key] for key in most if key in parameters}
        usual |= {} if from_file or "matches" in keys else {"games": most["games"]}
        usual |= {key: each for key, each in (("jobs", 1), ("report", False)) if key in parameters}
        given = list(parameters)[: len(arguments)]
        keys = {key: each for key, each in usual.items() if key not in given} | cut(keys)
        return function(*arguments, **keys)

    return smaller


def assert_quoted(quotation, file):
    """Lines of `...` stand for what is left out, and indentation may differ."""
    source = " ".join(file.read_text(encoding="utf-8").split())
    for part in re.split(r"(?m)^ *\.\.\.$", quotation):
        assert " ".join(part.split()) in source, f"{file} no longer says:\n{part}"
