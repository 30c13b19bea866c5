"""`python -m benchmarks [NAME…]`, on a machine that is doing nothing else.

It prints Markdown, for docs/reference/performance.md. Each part is a module with `CASES`, by name,
and a `main` that measures those that it is given.
"""

import argparse
import importlib
import sys
import time

from benchmarks.measuring import OPTIONS

PARTS = ("speed", "unasked", "growth", "environment", "export", "commands", "scale", "compiling")
# For docs/how-to/positions.md. Each takes long, so it runs only if a NAME starts with its own.
ON_REQUEST = ("calibration", "search_gain")

parser = argparse.ArgumentParser("python -m benchmarks", description="Measures speed and memory.")
parser.add_argument(
    "names", nargs="*", metavar="NAME", help="a part, or any text in a case's name; by default all"
)
parser.add_argument("--list", action="store_true", help="name the parts and their cases")
parser.add_argument("--rounds", type=int, metavar="N", help="how often to run each case")
parser.add_argument("--size", type=int, metavar="N", help="hands to calibrate, or games to search")
parser.add_argument("--seed", type=int, default=1, metavar="N", help="for those two parts")
parser.parse_args(namespace=OPTIONS)

requested = [p for p in ON_REQUEST if OPTIONS.list or any(n.startswith(p) for n in OPTIONS.names)]
parts = {name: importlib.import_module(f"benchmarks.{name}") for name in (*PARTS, *requested)}
texts = [text for text in OPTIONS.names if text not in parts]
for text in texts:
    if not any(text in case for part in parts.values() for case in part.CASES):
        parser.error(f"no part or case is called {text!r}. See --list.")
for name, part in parts.items():
    whole = name in OPTIONS.names or not OPTIONS.names
    cases = {c: v for c, v in part.CASES.items() if whole or any(text in c for text in texts)}
    if cases and OPTIONS.list:
        print(name, *cases, sep="\n  ")
    elif cases:
        print(f"\n{(part.__doc__ or '').splitlines()[0]}", flush=True)
        start = time.perf_counter()
        part.main(cases)
        print(f"({name} took {time.perf_counter() - start:.0f} s)", file=sys.stderr)
