"""`python -m benchmarks [PART…]`, on a machine that is doing nothing else."""

import importlib
import sys

PARTS = ("compiling", "speed", "growth", "environment", "commands", "scale")

if unknown := set(sys.argv[1:]) - set(PARTS):
    sys.exit(f"There is no part {unknown.pop()!r}. Choose from {', '.join(PARTS)}.")
for name in sys.argv[1:] or PARTS:
    part = importlib.import_module(f"benchmarks.{name}")
    print(f"\n{(part.__doc__ or '').splitlines()[0]}\n", flush=True)
    part.main()
