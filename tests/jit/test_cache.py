"""The cache of machine code saves time, and no state that it is in changes a result."""

import errno
import os
import subprocess
import sys
import threading
from pathlib import Path

import filelock
import numba
import numpy as np
import pytest

from uno_sim.jit import cache, machine_code
from uno_sim.jit.backend import linker
from uno_sim.jit.intrinsics import address_of, at, call
from uno_sim.jit.known import fields_of, numbers_of
from uno_sim.jit.structs import Frozen, i64

pytestmark = pytest.mark.skipif(cache.compiler_is_off(), reason="nothing is compiled")


@pytest.fixture
def compiles(tmp_path, monkeypatch):
    """An empty cache, and the list of what has been compiled into it."""
    compiled, compile_it = [], cache._compile
    monkeypatch.setattr(cache, "cache_folder", lambda: tmp_path / "cache")
    monkeypatch.setattr(cache, "_loaded", {})
    monkeypatch.setattr(cache, "_said", set())
    monkeypatch.setattr(cache, "_compile", lambda *args: compiled.append(1) or compile_it(*args))
    return compiled


def afresh(function, *args):
    """Calls it as a new process would, which has loaded nothing."""
    cache._loaded.clear()
    return call(cache.entry_point(function, "a test"), *args)


def quotient(left, right):
    return left // right


def test_it_compiles_once_and_an_error_comes_back_as_a_value(compiles):
    assert [afresh(quotient, 42, 6), afresh(quotient, 1, 0)] == [7, cache.RAISED]
    assert len(compiles) == 1


@pytest.mark.parametrize(
    "damage",
    [
        lambda content: b"",
        lambda content: content[: len(content) // 2],
        lambda content: content[:200] + bytes(300) + content[500:],
        lambda content: bytes(len(content)),
    ],
    ids=["empty", "cut", "holed", "zeroed"],
)
def test_a_damaged_file_is_compiled_again_and_mended(compiles, damage):
    afresh(quotient, 1, 1)
    (file,) = cache.cache_folder().glob("*.bin")
    file.write_bytes(damage(file.read_bytes()))
    assert [afresh(quotient, 42, 6), afresh(quotient, 42, 7)] == [7, 6]
    assert len(compiles) == 2


class Dial(Frozen):
    step: int = i64
    start: int = i64


def turn(address, times):
    dial = at(Dial, address)
    return dial.start + dial.step * times


def turned(dial, known, more=None):
    cache._loaded.clear()
    return call(cache.EntryPoint(turn, "a test").address(known, more), address_of(dial), 10)


def test_a_known_value_is_compiled_in_and_another_needs_no_numba(compiles, monkeypatch):
    dial = Dial(step=2, start=1)
    assert turned(dial, fields_of(Dial(step=3), "step")) == 31
    monkeypatch.setattr(linker, "lower", None)
    assert turned(dial, numbers_of(Dial(step=4, start=5))) == 45


def test_damaged_llvm_text_is_made_again(compiles):
    turned(Dial(), {"Dial.step": 3})
    (file,) = cache.cache_folder().glob("*.llvm")
    file.write_bytes(file.read_bytes()[:-9])
    assert turned(Dial(), {"Dial.step": 4}) == 40


def test_specialised_code_is_made_only_when_asked_for_and_then_used(compiles):
    dial, known, more = Dial(step=2), {"Dial.start": 0}, {"Dial.step": 3}
    assert turned(dial, known, more) == 20
    with cache.specialising():
        assert turned(dial, known, more) == 30
    assert (turned(dial, known, more), len(compiles)) == (30, 2)


def test_a_full_disk_costs_a_warning_and_leaves_no_part_of_a_file(compiles, monkeypatch, capsys):
    def fill_up(draft, target):
        assert draft.exists()
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(Path, "replace", fill_up)
    assert [afresh(quotient, 42, 6), afresh(quotient, 42, 7)] == [7, 6]
    assert capsys.readouterr().err.count("Cannot keep compiled code") == 1
    assert {file.suffix for file in cache.cache_folder().iterdir()} <= {".lock"}


def test_a_cache_that_cannot_be_made_is_done_without(compiles, capsys):
    cache.cache_folder().write_text("a file in the folder's place")
    assert afresh(quotient, 42, 6) == 7
    assert "UNO_SIM_CACHE" in capsys.readouterr().err


@pytest.mark.parametrize("error", [OSError(errno.EROFS, "read-only"), NotImplementedError()])
def test_it_works_without_locks(compiles, monkeypatch, error):
    def refuse(*args, **kwargs):
        raise error

    monkeypatch.setattr(filelock.FileLock, "acquire", refuse)
    assert [afresh(quotient, 42, 6), afresh(quotient, 42, 7)] == [7, 6]
    assert len(compiles) == 1


def test_it_takes_what_another_is_compiling(compiles):
    afresh(quotient, 1, 1)
    (file,) = cache.cache_folder().glob("*.bin")
    content, answers = file.read_bytes(), []
    file.unlink()
    waiter = threading.Thread(target=lambda: answers.append(afresh(quotient, 42, 6)))
    with filelock.FileLock(file.with_suffix(".lock")):
        waiter.start()
        waiter.join(0.5)
        assert cache.is_compiling()
        file.write_bytes(content)
    waiter.join()
    assert (answers, len(compiles), cache.is_compiling()) == ([7], 1, False)


def test_another_numba_or_processor_has_a_folder_of_its_own(monkeypatch):
    folders = [cache.cache_folder.__wrapped__()]
    monkeypatch.setenv("NUMBA_CPU_NAME", "another")
    folders.append(cache.cache_folder.__wrapped__())
    monkeypatch.setattr("llvmlite.binding.get_host_cpu_name", lambda: "another")
    folders.append(cache.cache_folder.__wrapped__())
    for packages in (["numba"], ["numba", "llvmlite"]):
        monkeypatch.setattr(machine_code, "version", lambda name, new=packages: name in new)
        folders.append(cache.cache_folder.__wrapped__())
    assert len(set(folders)) == 5


def test_a_users_own_numba_functions_still_work(compiles):
    @numba.njit
    def ranked(count):
        return np.argsort(-np.arange(count))[0]

    assert afresh(quotient, 42, 6) == 7
    assert ranked(7) == 6


PROGRAM = """
import sys
from uno_sim.jit.cache import entry_point
from uno_sim.jit.intrinsics import call
def quotient(left, right):
    return left // right
def longest(left, right):
    return len([n for n in range(left)])
def work_out(function, *args):
    print(call(entry_point(function, "a test"), *args), "numba" in sys.modules)
"""


def run(program, folder):
    environment = os.environ | {"UNO_SIM_CACHE": str(folder)}
    command = [sys.executable, "-c", PROGRAM + program]
    return subprocess.run(command, env=environment, capture_output=True, text=True, check=True)


@pytest.mark.skipif(sys.platform == "win32", reason="Numba is always imported there")
def test_a_warm_start_imports_numba_only_for_code_that_needs_its_runtime(tmp_path):
    program = "work_out(quotient, 42, 6); work_out(longest, 3, 0)"
    assert run(program, tmp_path).stdout.split() == ["7", "True", "3", "True"]
    warm = run(program, tmp_path)
    assert (warm.stdout.split(), warm.stderr) == (["7", "False", "3", "True"], "")


def test_code_that_uses_an_enum_has_one_name_in_every_process(tmp_path):
    program = """
import enum, re, secrets
from uno_sim.jit.cache import EntryPoint
re.compile(secrets.token_hex())  # an enum's methods lead to this module, and to its cache
class Mood(enum.IntEnum): CALM = {}
print(EntryPoint(lambda left, right: left + Mood.CALM, "a test").name)
"""
    first, again, other = (run(program.format(value), tmp_path).stdout for value in (1, 1, 2))
    assert first == again != other
