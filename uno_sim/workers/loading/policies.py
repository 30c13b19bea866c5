"""Trained policies, from the files that `uno-sim train` writes."""

import hashlib
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

from uno_sim.workers.loading.bundle import read_file
from uno_sim.workers.loading.source import Source, StrategyClass, printable


@dataclass(frozen=True, kw_only=True)
class Trained(Source):
    """It travels with its file's content."""

    content: bytes = field(repr=False)

    def load(self) -> StrategyClass:
        return _policy_class(self.content, self.reference)


def is_policy(source: Source) -> bool:
    """Whether `train` can start from it. This runs nobody's code."""
    return isinstance(source, Trained) or (
        source.installed and source.reference in ("champion", "learned")
    )


def from_policy(path: Path) -> Trained:
    content = read_file(path)
    fingerprint = hashlib.sha256(content).hexdigest()
    source = Trained(
        name=printable(path.stem), reference=str(path), fingerprint=fingerprint, content=content
    )
    source.load()
    return source


@lru_cache(maxsize=256)
def _policy_class(content: bytes, path: str) -> StrategyClass:
    """`learned` or `champion` with other weights. Under the same name, it shares their code."""
    from uno_sim.strategies._policy.files import read_weights
    from uno_sim.strategies.champion import Champion
    from uno_sim.strategies.learned import Learned

    base, weights = read_weights(content, path, [Learned, Champion])
    body = {
        "__doc__": "Scores each choice with a small network, trained by `uno-sim train`.",
        "data_files": (),
        "weights": classmethod(lambda _: weights),
    }
    return type(base.__name__, (base,), body)
