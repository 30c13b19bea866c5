"""Python frees the games' memory as it exits, so Ctrl-C must leave no thread inside the engine."""

import signal
import sys
import threading
import time
import traceback

import pytest

import uno_sim
from uno_sim.envs import iter_decisions
from uno_sim.players.simulator.simulator import Simulator

HERE = {"jobs": 1, "quiet": True, "games": 1_000_000}
KEYS = {"players": ["learned", "random"]}
SEARCH = KEYS | {"goal": {"minimise": "turns"}, "vary": {"hand_size": list(range(2, 14))}}
COMMANDS = {
    "train": lambda out: uno_sim.train(against="random", out=out, **HERE),
    "adapt": lambda out: uno_sim.adapt(KEYS, out=out, **HERE),
    "design": lambda out: uno_sim.design(SEARCH, out=out, **HERE),
    "run": lambda out: uno_sim.run(KEYS, out=out, **HERE),
    "export": lambda _: sum(map(len, iter_decisions(KEYS, games=100_000))),
}


def is_playing():
    frames = (traceback.walk_stack(top) for top in sys._current_frames().values())
    return any(frame.f_code is Simulator.advance.__code__ for each in frames for frame, _ in each)


@pytest.mark.skipif(sys.platform == "win32", reason="it signals the main thread")
@pytest.mark.parametrize("command", COMMANDS)
def test_no_game_goes_on_after_ctrl_c(command, tmp_path):
    over = threading.Event()

    def press():
        looks = 0
        while looks < 20 and not over.is_set():
            time.sleep(0.001)
            looks += is_playing()
        if not over.is_set():
            signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)

    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Thread(target=press).start()
    try:
        with pytest.raises(KeyboardInterrupt):
            COMMANDS[command](tmp_path)
        assert not is_playing()
    finally:
        over.set()
        signal.signal(signal.SIGINT, before)
