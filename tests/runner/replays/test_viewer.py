"""The page of a game, as Chromium draws it."""

from collections import Counter
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from report.chromium import launched, watched
from runner.replays.tables import CARELESS, LAYING, NEW_RULE_SETS, RULE_SETS

import uno_sim
from uno_sim.engine.enums import Decision, Event
from uno_sim.runner.replays.events import event_codes
from uno_sim.runner.replays.scenes import scenes_of
from uno_sim.runner.replays.viewer import Remark

FLOOD = {"flood_of_many_many_cards": {"wild": True, "copies": 20, "draw": 70}}
TABLES = {  # seats and rules
    "baratov": (2, RULE_SETS["baratov"]),
    "official": (3, RULE_SETS["official"]),
    "swap hands": (5, RULE_SETS["wild"] | {"edition": "swap_hands"}),
    "no mercy": (10, NEW_RULE_SETS["no mercy"]),
    "huge hands": (3, {"decks": 3, "cards": FLOOD, "max_turns": 25}),
    **{name: (4, rules) for name, rules in NEW_RULE_SETS.items() if name != "no mercy"},
}
MARKUP = "</script><img src=x onerror=alert(1)>"

# Presses Next until it is at the end, and reads the table off the page each time.
STEP_THROUGH = """() => {
  const one = (query, box = document) => box.querySelector(query);
  const all = (query, box = document) => [...box.querySelectorAll(query)];
  const cards = (query, box) =>
    all(query, box).flatMap((card) => Array(Number(card.dataset.copies ?? 1)).fill(card.title));
  const [drawn, texts] = [[], ["colour", "pile", "direction", "owed", "turn"]];
  for (;;) {
    const seats = all(".seat").sort((a, b) => a.dataset.seat - b.dataset.seat);
    drawn.push({
      fronts: seats.map((box) => cards(".front", box)),
      backs: seats.map((box) => cards(".back", box)),
      counts: seats.map((box) => one(".count", box).textContent),
      moving: seats.findIndex((box) => box.matches(".moving")),
      top: one("#top .card").title,
      paint: one("#top .card").className,
      named: all("#caption .chip").map((chip) => chip.textContent),
      ...Object.fromEntries(texts.map((id) => [id, one("#" + id).textContent])),
    });
    if (one("#next").ariaDisabled === "true") return drawn;
    one("#next").click();
  }
}"""


@cache
def played(name):
    seats, rules = TABLES[name]
    rules = {"max_turns": 60} | rules
    players = [CARELESS, "hold_wilds"]
    return uno_sim.simulate(players, seats=seats, rules=rules, games=seats, jobs=1, quiet=True)


@pytest.fixture(scope="module")
def shared_tab():
    with launched() as browser:
        tab = browser.new_page(reduced_motion="reduce")
        yield tab, watched(tab)


@pytest.fixture
def show(shared_tab, tmp_path):
    tab, trouble = shared_tab

    def opened(html, width=1280):
        (tmp_path / "page.html").write_text(html, encoding="utf-8")
        tab.set_viewport_size({"width": width, "height": 720})
        tab.goto((tmp_path / "page.html").as_uri())
        return tab

    yield opened
    found, trouble[:] = list(trouble), []
    assert found == []


class Table:
    """Follows the cards through the rows of `Replay.events`."""

    def __init__(self, seats):
        self.hands, self.left = [[] for _ in range(seats)], set()
        self.discards, self.top, self.received = 0, None, None

    def follow(self, row, direction):
        hands, event = self.hands, row.event
        if event in ("dealt", "received", "redealt", "turned_to"):
            hands[row.seat].append(row.card)
            self.received = row.card
        if event in (*LAYING, "gave"):
            hands[row.seat].remove(self.received if event == "gave" else row.card)
        if event in (*LAYING, "opened", "turned_past"):
            self.discards += 1
        if event in (*LAYING, "opened", "came_up") and event != "shed":
            self.top = row.card
        if event == "reshuffled":
            self.discards = 1
        if event == "swapped":
            hands[row.seat], hands[row.value] = hands[row.value], hands[row.seat]
        if event == "passed_hands":
            ring = [seat for seat in range(len(hands)) if seat not in self.left]
            taken = dict(zip(np.roll(ring, -direction), (hands[s] for s in ring), strict=True))
            self.hands = [taken.get(seat, []) for seat in range(len(hands))]
        if event in ("flipped", "shuffled_hands"):
            self.hands = [[] for _ in hands]
        if event in ("went_out", "knocked_out"):
            self.left.add(row.seat)
            self.discards += len(hands[row.seat])
            self.given_up, hands[row.seat] = hands[row.seat], []


def beside_the_events(replay, drawn):
    """Each step as drawn, with its rows of events, the table after them and the next entry."""
    page, rows = replay._page(), list(replay.events.itertuples())
    log, table = page.entries, Table(len(page.names))
    listed = np.flatnonzero(event_codes(log) >= 0)
    starts = [each.start for each in scenes_of(page.rules, page.names, log, page.seat, False)]
    for step, start, stop in zip(drawn, starts, [*starts[1:], len(log)], strict=True):
        own = range(*listed.searchsorted([start, stop]))
        for at in own:
            table.follow(rows[at], log["direction"][listed[at]])
        told = [rows[at] for at in own if rows[at].event != "in_time"]  # that is of the next move
        yield step, told, table, log[min(stop, len(log) - 1)]


@pytest.mark.parametrize("name", TABLES)
def test_each_step_draws_what_the_events_say(show, name):
    replay = played(name).replay("longest")
    drawn, before = show(replay.html()).evaluate(STEP_THROUGH), None
    for step, rows, table, following in beside_the_events(replay, drawn):
        last, happened = rows[-1], Counter(row.event for row in rows)
        for seat, hand in enumerate(table.hands):
            is_leaving = (last.event, last.seat) == ("knocked_out", seat)
            assert sorted(step["fronts"][seat]) == sorted(table.given_up if is_leaving else hand)
            if seat not in table.left and last.event != "ended":
                assert int(step["counts"][seat].split()[0]) == len(hand) or not hand
        held = sum(map(len, table.hands))
        assert int(step["pile"]) == replay._variant.rules.deck.size - held - table.discards
        assert step["top"] == table.top
        assert step["paint"].split()[1] in ("wild", table.top.split()[0])
        assert step["colour"] == (last.colour if isinstance(last.colour, str) else "no colour")
        assert step["direction"] == {1: "clockwise", -1: "anticlockwise"}[following["direction"]]
        assert int(step["turn"].split()[1]) == last.turn
        if laid := [row for row in rows if row.event in LAYING]:
            assert {row.seat for row in laid} == {step["moving"]}
            assert not Counter(row.card for row in laid) - Counter(step["named"])
        if following["event"] == Event.ASKED:
            owed = following["owed"] * (following["value"] == Decision.ANSWER_DRAW)
            assert step["owed"] == (f"{owed} to take" if owed else "")
        if happened["flipped"] and before and not happened["received"]:
            assert list(map(sorted, step["fronts"])) == list(map(sorted, before["backs"]))
        before = step
    if name == "huge hands":
        assert max(len(hand) for step in drawn for hand in step["fronts"]) >= 100


@pytest.mark.parametrize("name", ["swap hands", "flip", "pairs"])
def test_one_seat_is_drawn_its_own_cards_and_the_others_backs(show, name):
    replay = played(name).replay("longest", seat=1)
    drawn = show(replay.html()).evaluate(STEP_THROUGH)
    open_seats = {1, 3} if name == "pairs" else {1}
    for step, rows, table, _ in beside_the_events(replay, drawn):
        is_showing = rows[-1].event in ("challenged", "knocked_out")
        for seat, hand in enumerate(table.hands):
            if not is_showing:
                assert sorted(step["fronts"][seat]) == sorted(hand if seat in open_seats else [])
                assert len(step["backs"][seat]) == (
                    len(hand) if name == "flip" and seat != 1 else 0
                )


def test_buttons_keys_the_slider_and_the_list_move_through_a_match(show):
    results = uno_sim.simulate(["random"], seats=3, matches=3, rules={"target": 150}, jobs=1)
    turns = results.games.query("match == 0")["turns"].tolist()
    tab = show(results.replay(1).html())
    place = tab.locator("#slider").input_value

    def told():
        return tab.locator("#deal").input_value(), tab.locator("#turn").inner_text()

    assert told() == (f"Deal 2 of {len(turns)}", f"Turn 0 of {turns[1]}")
    start = int(place())
    for key, moved in [("ArrowRight", 1), ("PageDown", 11), ("ArrowLeft", 10), ("Home", 0)]:
        tab.keyboard.press(key)
        assert int(place()) == start + moved
    tab.click("#previous")
    assert told() == (f"Deal 1 of {len(turns)}", f"Turn {turns[0]} of {turns[0]}")
    assert tab.locator('.seat[data-status="wins"]').get_attribute("data-seat") == str(
        results.games["winner"][0]
    )
    tab.locator("#slider").fill("4")
    tab.keyboard.press("ArrowRight")  # once, though the slider has the focus
    assert place() == "5"
    tab.locator("#moves .row").nth(2).click()
    assert place() == "2"
    tab.keyboard.press("Space")
    tab.wait_for_selector("#moves .row:nth-child(5)[aria-current]")
    tab.click("#play")
    assert tab.locator("#play").inner_text() == "Play"
    tab.select_option("#deal", index=1)
    tab.keyboard.press("End")
    assert told()[1] == f"Turn {turns[1]} of {turns[1]}"


def test_chances_and_remarks_come_with_the_move_that_they_are_about(show):
    page = played("official").replay(0, seat=0)._page()
    log = page.entries
    laid = np.flatnonzero((log["event"] == Event.LAID) & (log["seat"] == 0))[:2].tolist()
    remarks = [Remark(laid[0], "Fine."), Remark(laid[1], MARKUP, mistake=True)]
    chances = dict(zip(laid, [0.4, 0.21], strict=True))
    tab = show(replace(page, chances=chances, remarks=remarks, summary=[MARKUP]).html())
    tab.keyboard.press("m")
    assert tab.locator("#top .card").get_attribute("title") == (
        page.rules.deck.kinds[log["value"][laid[1]]].name
    )
    assert tab.locator(".moving").get_attribute("data-seat") == "0"
    assert tab.locator("#caption .mistake").inner_text() == MARKUP
    assert tab.locator("#about").inner_text() == MARKUP
    assert tab.locator("#chance strong").inner_text() == "21%"
    tab.keyboard.press("ArrowLeft")
    assert tab.locator("#chance strong").inner_text() == "40%"
    assert tab.locator("#mistakes .row").count() == tab.locator("#curve b").count() == 1


@pytest.mark.parametrize(
    "name", ["no mercy", "huge hands", pytest.param("flip and more", marks=pytest.mark.slow)]
)
def test_it_fits_a_phone_and_keeps_the_mover_and_the_buttons_in_view(show, name):
    page = played(name).replay("longest")._page()
    names = ["Бабушка Александра Константиновна из Нижнего Новгорода" * 2, *page.names[1:]]
    tab = show(replace(page, names=names).html())
    for width in (320, 740, 1280):
        tab.set_viewport_size({"width": width, "height": 640})
        tab.keyboard.press("Home")
        for _ in range(3):
            tab.keyboard.press("PageDown")
            assert tab.evaluate("document.documentElement.scrollWidth") <= width
            boxes = tab.eval_on_selector_all(
                "#next, .moving h2", "all => all.map(each => each.getBoundingClientRect())"
            )
            assert all(box["top"] >= 0 and box["bottom"] <= 640 for box in boxes)


def test_each_colour_has_a_shape_of_its_own(show):
    tab = show(played("flip").replay(0).html())
    shapes = tab.eval_on_selector_all(
        ".front, .back, #legend .chip",
        "all => all.map(each => [each.classList, getComputedStyle(each, '::before').clipPath])"
        ".map(([classes, shape]) => [[...classes].at(-1), shape])",
    )
    colours, outlines = map(set, zip(*shapes, strict=True))
    assert len(set(map(tuple, shapes))) == len(colours) == len(outlines - {"none"}) >= 8


def test_cells_of_a_notebook_keep_to_themselves_and_names_stay_text(show):
    players = [{"strategy": "random", "name": MARKUP}, {"strategy": "random", "name": "$a$ &amp;"}]
    results = uno_sim.simulate(players, games=2, jobs=1, vary={MARKUP: {MARKUP: {}}})
    cells = "".join(results.replay(game)._repr_html_() for game in (0, 1))
    tab = show(f"<script>keys = 0; onkeydown = () => keys++</script><input>{cells}")
    first, second = (tab.frame_locator("iframe").nth(cell) for cell in (0, 1))
    first.locator("#next").click()
    tab.keyboard.press("ArrowRight")
    tab.locator("input").press_sequentially("a m")
    assert [cell.locator("#slider").input_value() for cell in (first, second)] == ["2", "0"]
    assert (tab.evaluate("keys"), tab.locator("input").input_value()) == (3, "a m")
    assert set(first.locator(".name").all_inner_texts()) == {MARKUP, "$a$ &amp;"}
    assert MARKUP in first.locator("h1").inner_text()
    assert first.locator("img").count() == tab.locator("img").count() == 0
