"""What `uno_sim` exports."""

import inspect
from pathlib import Path

import uno_sim

PAGE = Path(__file__).parent.parent / "docs/reference/python.md"


def returned_classes():
    """The names of our own classes that a public function or method is declared to return."""
    members = [getattr(uno_sim, name) for name in uno_sim.__all__]
    for owner in (uno_sim.Results, uno_sim.Position):
        members += [each for name, each in vars(owner).items() if not name.startswith("_")]
    for function in filter(inspect.isfunction, members):
        returned = inspect.signature(function).return_annotation
        if isinstance(returned, str):
            yield returned
        elif isinstance(returned, type) and returned.__module__.startswith("uno_sim."):
            yield returned.__name__


def test_every_result_class_is_public_and_in_the_manual():
    names, page = set(returned_classes()), PAGE.read_text(encoding="utf-8")
    assert {"Results", "Training", "Replay"} <= names <= set(uno_sim.__all__)
    assert not [name for name in names if f"`{name}`" not in page]
