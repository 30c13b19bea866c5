"""The public API as plain data, and what griffe finds broken between two such descriptions.

Public are the names in `uno_sim`, `uno_sim.plots` and `uno_sim.envs`, the built-in strategies, and
the members of those classes. Each is described under the name by which users reach it, from the
live object, so private modules and base classes can move freely.
"""

import dis
import enum
import importlib
import inspect
import pkgutil

import uno_sim
import uno_sim.envs
import uno_sim.plots
import uno_sim.strategies

# Users get these from us, and never call their constructors.
_MADE_BY_US = {"Advice", "Checked", "Comparison", "Endings", "Replay", "Results", "Training"}
_MADE_BY_US |= {"Tuning", "View", "Views"}
# The compiler's hooks, and what Python or `dataclass` adds to a class.
_INTERNAL = {"parts", "widens_to", "__init_subclass__", "__annotate_func__", "__replace__"}
_INTERNAL |= {"__delattr__", "__setattr__", "__getnewargs__", "__reduce__"}
# The release's description lists these by mistake: its constructor set them on another object.
_NEVER_THERE = {"uno_sim.Position.dealer", "uno_sim.Position.turns"}
_CALLED_BY_NAME = {"__init__", "__new__", "__call__"}  # other special methods get no keywords


def describe_api():
    """By dotted name: its kind, with a function's parameters or a constant's value."""
    api = {}
    for module, names in _public_modules():
        api[module.__name__] = {"kind": "module"}
        for name in sorted(names):
            api |= _describe(f"{module.__name__}.{name}", getattr(module, name))
    return api


def breakages(old, new):
    """A sentence for each change that could break a program written against `old`."""
    import griffe

    old = {path: each for path, each in old.items() if path not in _NEVER_THERE}
    found = griffe.find_breaking_changes(_as_griffe(old), _as_griffe(new))
    sentences = [f"{each.obj.path}: {each.kind.value} ({_detail(each)})" for each in found]
    for path in old.keys() & new.keys():  # griffe does not compare values
        if (value := old[path].get("value")) not in (None, now := new[path].get("value")):
            sentences.append(f"{path}: Value was changed ({value} -> {now})")
    return sentences


def _detail(breakage):
    values = (breakage.old_value, breakage.new_value)
    return " -> ".join(str(getattr(value, "name", value)) for value in values if value is not None)


def _public_modules():
    yield uno_sim, uno_sim.__all__
    yield uno_sim.envs, uno_sim.envs.__all__
    yield uno_sim.plots, getattr(uno_sim.plots, "__all__", None) or _defined_in(uno_sim.plots)
    yield uno_sim.strategies, []
    for each in pkgutil.iter_modules(uno_sim.strategies.__path__):
        if not each.name.startswith("_"):
            module = importlib.import_module(f"uno_sim.strategies.{each.name}")
            yield module, [n for n in _defined_in(module) if inspect.isclass(getattr(module, n))]


def _defined_in(module):
    members = ((name, each) for name, each in vars(module).items() if not name.startswith("_"))
    return [name for name, each in members if getattr(each, "__module__", "") == module.__name__]


def _describe(path, value):
    if inspect.ismodule(value):
        return {}
    if not inspect.isclass(value):
        return {path: _function(value) if callable(value) else _constant(value)}
    api = {path: {"kind": "class"}}
    if issubclass(value, enum.Enum):
        return api | {f"{path}.{each.name}": _constant(each) for each in value}
    parameters = value.parameters() if hasattr(value, "parameters") else {}
    for name in sorted(_members(value, path)):
        member = getattr(value, name, None)
        if inspect.isfunction(member) or inspect.ismethod(member):
            api[f"{path}.{name}"] = _function(member)
        else:
            api[f"{path}.{name}"] = _constant(member if name in parameters else None)
    return api


def _members(cls, path):
    """Of a built-in strategy, its parameters: its helper methods are its own affair."""
    if path.startswith("uno_sim.strategies."):
        return set(cls.parameters())
    names = set()
    for base in (each for each in cls.__mro__ if each.__module__.startswith("uno_sim.")):
        names |= {*vars(base), *inspect.get_annotations(base)}
        if inspect.isfunction(start := vars(base).get("__init__")):
            steps = dis.get_instructions(inspect.unwrap(start))
            names |= {step.argval for step in steps if step.opname == "STORE_ATTR"}
    special = {n for n in names if n.startswith("__") and inspect.isfunction(getattr(cls, n, None))}
    internal = _INTERNAL | ({"__init__", "__new__"} if cls.__name__ in _MADE_BY_US else set())
    return ({name for name in names if not name.startswith("_")} | special) - internal


def _function(function):
    parameters = [
        [
            each.name,
            each.kind.name.lower(),
            None if each.default is each.empty else repr(each.default),
        ]
        for each in inspect.signature(function).parameters.values()
    ]
    return {"kind": "function", "parameters": parameters}


def _constant(value):
    number = getattr(value, "bits", None) if isinstance(value, uno_sim.Cards) else value
    if isinstance(number, int | float | str | tuple | dict):
        plain = int(number) if isinstance(number, int) else number
        return {"kind": "attribute", "value": repr(plain)}
    return {"kind": "attribute"}


def _as_griffe(api):
    import griffe

    objects = {}
    for path, described in api.items():
        owner, _, name = path.rpartition(".")
        if described["kind"] == "function":
            by_position = name.startswith("__") and name not in _CALLED_BY_NAME
            parameters = (
                griffe.Parameter(
                    f"_{at}" if by_position else each,
                    kind=griffe.ParameterKind[kind],
                    default=default,
                )
                for at, (each, kind, default) in enumerate(described["parameters"])
            )
            made = griffe.Function(name, parameters=griffe.Parameters(*parameters))
        elif described["kind"] == "attribute":
            made = griffe.Attribute(name)
        else:
            made = {"module": griffe.Module, "class": griffe.Class}[described["kind"]](name)
        made.public, objects[path] = True, made
        if owner:
            objects[owner].set_member(name, made)
    return objects["uno_sim"]
