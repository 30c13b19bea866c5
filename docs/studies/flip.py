"""UNO Flip against the classic game, its house rules, and its backs."""

from studies.shared import Play, Tables, by_setting, study
from uno_sim.report.model import Measure, ReportData
from uno_sim.report.tables.layouts import by_variant


@study
def flip(play: Play) -> Tables:
    names = "flip", "flip_rules", "flip_backs"
    boxes, rules, backs = (ReportData(play(name)) for name in names)

    def figures(found: ReportData, *keys: str) -> list[Measure]:
        keys = (*keys, "largest_draw", "comeback")
        return [*map(Measure.of, keys), found.win_rate("heuristic")]

    return {
        "flip": by_variant(boxes, figures(boxes, "minutes", "turns", "flips")),
        "flip-rules": by_variant(rules, figures(rules, "turns", "cards_played", "stacks")),
        "flip-backs": by_setting(backs, backs.win_rate("watcher")),
    }
