"""Why some of a user's code stays plain Python."""

from uno_sim.errors import quoted


class Refusal(Exception):
    """Machine code could not do exactly what Python does at this line."""

    def __init__(self, reason: str, file: str = "", line: int = 0) -> None:
        super().__init__(reason, file, line)
        self.reason, self.file, self.line = reason, file, line

    def __str__(self) -> str:
        return f"{self.reason}\n{quoted(self.file, self.line)}" if self.file else self.reason


class Slip(Refusal):
    """The line can never do what it seems to, in plain Python either."""


NEVER_FOUND = (
    "a dict or a set never finds a colour, a rank or a card by its name. Use constants such as RED"
    " and SKIP as keys."
)
