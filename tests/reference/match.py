"""Scoring, and games up to a target."""

from reference.flip import FlipGame
from reference.game import Game

MAX_GAMES = 1000


class Match:
    def __init__(self, rules, seats, world):
        self.rules, self.seats, self.world = rules, seats, world
        self.games = []
        self.totals = [0] * seats  # partners each have their pair's

    def play_game(self):
        dealer = (self.seats - 1 + len(self.games)) % self.seats
        edition = FlipGame if self.rules.edition == "flip" else Game
        game = edition(self.rules, self.seats, dealer, list(self.totals), self.world)
        game.play()
        self.world.ended(game)
        self.games.append(game)
        return game

    def play(self):
        """The seats that win; none if the match stops unfinished."""
        while len(self.games) < MAX_GAMES and not self.winners():
            self.score(self.play_game())
        return self.winners()

    def score(self, game):
        points = game.points()
        for seat in range(self.seats):
            own = sum(points[each] for each in game.side(seat))
            if self.rules.scoring == "own_hand":
                self.totals[seat] += own
            elif seat in game.winners():
                self.totals[seat] += sum(points) - own

    def winners(self):
        if max(self.totals) < self.rules.target:
            return set()
        best = min(self.totals) if self.rules.scoring == "own_hand" else max(self.totals)
        leaders = {seat for seat, total in enumerate(self.totals) if total == best}
        return leaders if leaders == self.games[-1].side(min(leaders)) else set()
