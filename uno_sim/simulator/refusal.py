"""Why some of a user's code stays plain Python."""

import linecache


class Refusal(Exception):
    """Machine code could not do exactly what Python does at this line."""

    def __init__(self, reason: str, file: str = "", line: int = 0) -> None:
        super().__init__(reason, file, line)
        self.reason, self.file, self.line = reason, file, line

    def __str__(self) -> str:
        if not self.file:
            return self.reason
        source = linecache.getline(self.file, self.line).strip()
        return f"{self.reason}\n  {self.file}, line {self.line}: {source}".removesuffix(": ")
