"""One address for each thread, which compiled code can read without being handed it.

`card.points` has no argument that could carry the table's deck, and threads may play with different
decks at once. Machine code that is loaded at run time cannot have thread-local variables of its
own, so this one lives in Python's thread-specific storage, which needs no GIL to read.
"""

import ctypes

GETTER, STATE = "uno_sim_thread_get", "uno_sim_thread_state"  # as compiled code knows them

_api = ctypes.PyDLL("", handle=ctypes.pythonapi._handle)  # a copy, whose signatures are ours to set
_api.PyThread_tss_alloc.restype = ctypes.c_void_p
_api.PyThread_tss_create.argtypes = [ctypes.c_void_p]
_api.PyThread_tss_get.argtypes, _api.PyThread_tss_get.restype = [ctypes.c_void_p], ctypes.c_void_p
_api.PyThread_tss_set.argtypes = [ctypes.c_void_p, ctypes.c_void_p]

KEY, DEFAULT, ZERO = range(3)  # the words of the state
_state = (ctypes.c_int64 * 3)(_api.PyThread_tss_alloc())
_api.PyThread_tss_create(_state[KEY])


def set_default(address: int) -> None:
    """For threads that have set none. It must be given before compiled code runs."""
    _state[DEFAULT] = address


def set_address(address: int) -> None:
    """For this thread, where 0 stands for the default. Compiled code must not be running in it."""
    _api.PyThread_tss_set(_state[KEY], address)


def get_address() -> int:
    return _api.PyThread_tss_get(_state[KEY]) or _state[DEFAULT]


def export_symbols() -> None:
    """Lets LLVM link code that reads the address."""
    import llvmlite.binding as llvm

    llvm.add_symbol(GETTER, ctypes.cast(_api.PyThread_tss_get, ctypes.c_void_p).value)
    llvm.add_symbol(STATE, ctypes.addressof(_state))
