"""Scoring, and games up to a target."""

from reference.game import Game

MAX_GAMES = 1000


class Match:
    def __init__(self, rules, seats, world):
        self.rules, self.seats, self.world = rules, seats, world
        self.games = []
        self.totals = [0] * seats

    def play_game(self):
        dealer = (self.seats - 1 + len(self.games)) % self.seats
        game = Game(self.rules, self.seats, dealer, self.world)
        game.play()
        self.world.ended(game)
        self.games.append(game)
        return game

    def play(self):
        """The winner, or None if the match stops unfinished."""
        while len(self.games) < MAX_GAMES and self.winner() is None:
            self.score(self.play_game())
        return self.winner()

    def score(self, game):
        if self.rules.scoring == "own_hand":
            self.totals = [sum(pair) for pair in zip(self.totals, game.points(), strict=True)]
        elif game.winner is not None:
            self.totals[game.winner] += sum(game.points())

    def winner(self):
        if max(self.totals) < self.rules.target:
            return None
        best = min(self.totals) if self.rules.scoring == "own_hand" else max(self.totals)
        return self.totals.index(best) if self.totals.count(best) == 1 else None
