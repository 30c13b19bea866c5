"""Limits above what people need, so that a wrong or hostile file is refused at once."""

FILE_BYTES = 256 * 1024
DEPTH = 20
VALUES = 100_000  # with every alias expanded
CHARACTERS_A_VALUE = 100  # a longer text counts as several values
FACTORS = 50
PLAYERS = 1_000  # in one list of entrants
VARIANTS = 10_000
PLAYERS_IN_ALL_VARIANTS = 200_000
GAMES = 10**11  # or matches, in all variants together
SEED = 2**63 - 1
TIME_LIMIT = 10**6  # seconds
SECONDS = 3600  # that a turn, a card or a deal takes at a real table
MINUTES = 0.001, 10**6  # that a game may be scaled to
MISTAKES = 100  # listed at once
