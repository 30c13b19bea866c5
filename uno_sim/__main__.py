"""`python -m uno_sim` is `uno-sim`."""

from uno_sim.cli import main

if __name__ == "__main__":
    main()
