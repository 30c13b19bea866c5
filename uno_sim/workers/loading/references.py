"""Strategies that another strategy's parameter names, such as the policy of a search."""

import hashlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from uno_sim.errors import InputError
from uno_sim.workers.loading.objects import REFERENCE
from uno_sim.workers.loading.source import Source, StrategyClass, Summary

LookUp = Callable[[Any], Source]


@dataclass(frozen=True, kw_only=True, repr=False)
class Named(Source):
    """Such a parameter's value in a run. Its `params` and fingerprint cover all that it names."""

    found: Source = field(compare=False)

    def load(self) -> StrategyClass:
        return self.found.load()

    @property
    def summary(self) -> Summary:
        return self.found.summary

    @property
    def installed(self) -> bool:
        return self.found.installed

    def __str__(self) -> str:
        return self.reference

    def __repr__(self) -> str:
        return repr(self.reference)


def named(strategy: Any, look_up: LookUp, within: tuple[str, ...] = ()) -> Named:
    """`within` has the references of the strategies whose parameters led here."""
    if isinstance(strategy, Named):
        return strategy
    found = look_up(strategy)
    if found.reference in within and not found.params:
        raise InputError(f"{found.name} names itself, through its parameters.")
    params = params_of(found, look_up, within if found.params else (*within, found.reference))
    fingerprint, reference = fingerprint_with(found, params), found.reference
    if found.params:  # an instance, which its class's reference would not find again
        declared = found.summary.parameters  # a default must not count, as it may be a new one
        own = {name: each for name, each in params.items() if each != declared[name].default}
        plain = {name: each for name, each in own.items() if not isinstance(each, Named)}
        fingerprint = _digest([fingerprint], repr(plain))
        reference = f"{REFERENCE}{found.name}-{fingerprint[:8]}"
    return Named(
        name=found.name,
        reference=reference,
        fingerprint=fingerprint,
        params=params,
        found=found.without_params(),
    )


def params_of(source: Source, look_up: LookUp, within: tuple[str, ...] = ()) -> dict[str, Any]:
    """The value of each of its parameters, with the strategies among them found."""
    params = {}
    for name, declared in source.summary.parameters.items():
        value = source.params.get(name, declared.default)
        params[name] = named(value, look_up, within) if declared.strategy else value
    return params


def named_in(params: Mapping[str, Any]) -> Iterator[Named]:
    """Those that these parameters name, and those that they name in turn."""
    for value in params.values():
        if isinstance(value, Named):
            yield value
            yield from named_in(value.params)


def instance_for_run(source: Source, params: Mapping[str, Any]) -> Any:
    """An instance with these parameters. It cannot change, so one serves the whole run."""
    kept = next(named_in(params), source).kept  # a built-in may name a user's strategy
    key = source.reference, source.fingerprint, source.kept.token, tuple(params.items())
    return kept.get(key, lambda: source.create(params))


def fingerprint_with(source: Source, params: Mapping[str, Any]) -> str:
    """Of a strategy's source and data, and those of every strategy that its parameters name."""
    others = [each.fingerprint for each in named_in(params)]
    return _digest([source.fingerprint, *others]) if others else source.fingerprint


def _digest(fingerprints: Iterable[str], *more: str) -> str:
    """What follows a fingerprint's `+` stays apart: see `is_same_code`."""
    direct, _, behind = zip(*(part.partition("+") for part in fingerprints), strict=True)
    first = _sha256([*direct, *more])
    return f"{first}+{_sha256(behind)[:24]}" if any(behind) else first


def _sha256(parts: Iterable[str]) -> str:
    return hashlib.sha256("\0".join(parts).encode()).hexdigest()
