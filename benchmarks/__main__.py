"""`python -m benchmarks [PART…]`, on a machine that is doing nothing else."""

import argparse
import importlib

from benchmarks.measuring import OPTIONS

PARTS = ("compiling", "speed", "growth", "environment", "commands", "scale", "release")

parser = argparse.ArgumentParser("python -m benchmarks", description="Measures speed and memory.")
parser.add_argument("parts", nargs="*", metavar="PART", help=f"{', '.join(PARTS)}; by default all")
parser.add_argument("-k", dest="only", metavar="TEXT", help="only the cases with this in the name")
parser.add_argument("--rounds", type=int, metavar="N", help="how often to run each case")
parts = parser.parse_args(namespace=OPTIONS).parts
if unknown := set(parts) - set(PARTS):
    parser.error(f"there is no part {unknown.pop()!r}")
for name in parts or PARTS:
    part = importlib.import_module(f"benchmarks.{name}")
    print(f"\n{(part.__doc__ or '').splitlines()[0]}\n", flush=True)
    part.main()
