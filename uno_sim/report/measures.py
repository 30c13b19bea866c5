"""What each figure of a run is called, and how small a change in it is too small to matter."""

from dataclasses import dataclass

NEGLIGIBLE_SHARE = 0.01  # of the baseline, for a count
NEGLIGIBLE_RATE = 0.005  # for a rate: half a percentage point


@dataclass(frozen=True)
class Measure:
    key: str  # its name in the tables
    name: str  # over a column or on an axis
    noun: str  # in a sentence
    rate: bool = False  # shown in per cent, and its changes in percentage points
    player: str | None = None

    @property
    def scale(self) -> int:
        return 100 if self.rate else 1

    @property
    def heading(self) -> str:
        return f"{self.name}, %" if self.rate else self.name


TURNS = Measure("turns", "turns a game", "turns")
CARDS = Measure("cards_played", "cards played", "cards played")
GAME_LENGTH = (TURNS, CARDS)
MATCH_LENGTH = (
    Measure("turns_per_match", "turns a match", "turns"),
    Measure("cards_played_per_match", "cards a match", "cards played"),
    Measure("games_per_match", "games a match", "games"),
)
PLAY = (
    Measure("cards_drawn", "cards drawn", "cards drawn"),
    Measure("jump_ins", "jump-ins", "jump-ins"),
    Measure("stacks", "stacking replies", "stacking replies"),
)
FUN = (
    Measure("lead_changes", "changes of lead", "changes of lead"),
    Measure("comeback", "comebacks", "comebacks", rate=True),
    Measure("largest_draw", "largest draw", "cards in the largest draw"),
    Measure("longest_wait", "longest wait", "moves in the longest wait"),
    Measure("choice_share", "turns with a choice", "turns with a real choice", rate=True),
)
BY_KEY = {each.key: each for each in (*GAME_LENGTH, *MATCH_LENGTH, *PLAY, *FUN)}
