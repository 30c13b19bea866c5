"""`champion`: its strength and its hoarding, how it adapts to each rule, and the leaderboard."""

import pandas as pd

from studies.shared import Play, Tables, study
from uno_sim import Results
from uno_sim.report.model import Measure, ReportData, estimate
from uno_sim.report.tables.layouts import by_figure, interval
from uno_sim.report.tables.table import TextTable

VARIANTS = ("neither", "stacking", "jump-ins", "both")


@study
def champion(play: Play) -> Tables:
    games = _scores(play("champion", may_stall=True))
    matches = play("champion", may_stall=True, matches=4000).players.query("player == 'champion'")
    rows = [
        [
            table,
            *(interval(estimate(row, "mean"), 1, 100) for row in own.to_dict("records")),
            *(
                interval(estimate(row, "win_rate"), 1, 100)
                for row in matches[matches.table == table].to_dict("records")
            ),
        ]
        for table, own in games.groupby("table", sort=False)
    ]
    spans = [("", 1), ("games won, %", 2), ("matches won, %", 2)]
    return {"champion": TextTable(["", *["2 seats", "4 seats"] * 2], rows, spans=spans)}


@study
def hoarding(play: Play) -> Tables:
    results = play("hoarding", may_stall=True)
    games = results.games.groupby(["preset", "rival", "voluntary_draw"], observed=True)
    rows = []
    for row in _scores(results).to_dict("records"):
        own = games.get_group((row["preset"], row["rival"], row["voluntary_draw"]))
        rule = "may draw" if row["voluntary_draw"] else "must lay"
        lengths = (f"{own.turns.quantile(part):,.0f}" for part in (0.5, 0.9))
        wins, unfinished = interval(estimate(row, "mean"), 1, 100), own.winner.isna().mean()
        name = f"{row['preset']}, against {row['rival']}: {rule}"
        rows.append([name, wins, *lengths, f"{100 * unfinished:.1f}"])
    header = ["", "champion wins, %", "median turns", "1 game in 10 passes", "unfinished, %"]
    return {"hoarding": TextTable(header, rows)}


def _scores(results: Results) -> pd.DataFrame:
    """`champion`'s share of the wins in each variant, where an unfinished game is shared evenly."""

    def score(games: pd.DataFrame) -> pd.Series:
        players = games.filter(regex=r"^player_\d+$").to_numpy()
        winner = players[range(len(games)), games.winner.fillna(0).to_numpy(int)]
        return pd.Series(winner == "champion", games.index, float).mask(
            games.winner.isna(), 1 / players.shape[1]
        )

    return results.measure(score)


@study
def adapted(play: Play) -> Tables:
    return _adapted("adapted", play("stacking_adapted", training=40_000), "turns")


@study
def adapted_in_matches(play: Play) -> Tables:
    results = play("stacking_adapted", training=4_000, matches=20_000)
    return _adapted("adapted-matches", results, "turns_per_match")


def _adapted(name: str, results: Results, length: str) -> Tables:
    found = ReportData(results)
    alike = [each for each in found.variants if each.across["table"] == "all adapted"]
    mixed = [each for each in found.variants if each not in alike]
    lengths = by_figure(found, [Measure.of(length)], alike)
    wins = by_figure(found, [found.win_rate("champion")], mixed)
    assert tuple(lengths.header[1:]) == VARIANTS
    rows = [*lengths.rows, *wins.rows, ["Gained by adapting, points"], *_gains(results)]
    return {name: TextTable(lengths.header, rows)}


def _gains(results: Results) -> list[list[str]]:
    gains = pd.read_csv(f"{results.folder}/gains.csv").drop_duplicates("policy")
    gains = gains.sort_values(["jump_ins", "stacking"], ascending=[False, True])
    return [
        [
            f"{seats} seats",
            *(
                interval(estimate(row, "gain"), 1, 100, signed=True)
                for row in own.to_dict("records")
            ),
        ]
        for seats, own in gains.groupby("seats")
    ]


@study
def leaderboard(play: Play) -> Tables:
    runs = play("leaderboard"), play("leaderboard", matches=30_000)
    columns = [
        {row["player"]: estimate(row, "win_rate") for row in own.to_dict("records")}
        for results in runs
        for _, own in results.players.groupby("seats")
    ]
    order = sorted(columns[0], key=lambda name: -sum(each[name].value for each in columns))
    rows = [[f"`{name}`", *(interval(each[name], 1, 100) for each in columns)] for name in order]
    spans = [("", 1), ("games won, %", 2), ("matches won, %", 2)]
    return {"leaderboard": TextTable(["", *["2 seats", "4 seats"] * 2], rows, spans=spans)}
