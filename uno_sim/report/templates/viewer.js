// Draws the steps that runner/replays/viewer.py wrote. No rule of the game is known here, and text
// only ever enters the page as text.
"use strict";

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const PLAY_MILLISECONDS = 900;
const MOVES_LISTED = 100; // either side of the current one, as a game may have thousands
const [LARGE_HAND, HUGE_HAND] = [12, 30]; // with more cards, a hand is drawn smaller

// A step holds only what has changed since the one before.
const steps = [];
for (const { table, hands, ...own } of data.steps) {
  const before = steps.at(-1);
  const held = data.names.map((_, seat) => changedHand(before?.hands[seat], hands[seat]));
  steps.push({ ...own, table: { ...before?.table, ...table }, hands: held, index: steps.length });
}
const games = [];
for (const step of steps) (games[step.table.game] ??= []).push(step);
const isMistake = (step) => step.remarks?.some((remark) => remark.mistake);
const mistakes = steps.filter(isMistake);

let current = null;
let listed = new Map(); // the row of each step in the list of moves
let timer = null;

function changedHand(hand, change) {
  if (!change) return hand;
  const [size, frontsChange, backsChange, status] = change;
  const [fronts, backs] = [[...(hand?.fronts ?? [])], [...(hand?.backs ?? [])]];
  fronts.splice(...frontsChange);
  backs.splice(...backsChange);
  return { size, fronts, backs, status };
}

function make(tag, className, ...children) {
  const element = document.createElement(tag);
  element.className = className;
  element.append(...children);
  return element;
}

// Cards and words.

function face(code, className) {
  const { name, rank, colour } = data.cards[code];
  const length = rank.length <= 2 ? "short" : rank.length <= 4 ? "medium" : "long";
  const element = make("div", `${className} ${colour}`, make("b", length, rank));
  element.title = element.ariaLabel = name;
  element.role = "img";
  return element;
}

function cardsOf({ size, fronts, backs }, before) {
  const isNew = newcomers(fronts, before?.fronts);
  const cards = fronts.map((code, place) => {
    const card = face(code, isNew[place] ? "card front new" : "card front");
    return backs.length ? make("div", "pair", card, face(backs[place], "strip back")) : card;
  });
  if (!fronts.length) cards.push(...backs.map((code) => face(code, "card back")));
  const length = Math.min(size - cards.length, HUGE_HAND);
  const faceDown = Array.from({ length }, () => make("div", "card hidden"));
  return [...(size > HUGE_HAND ? stacked(cards) : cards), ...faceDown];
}

// Copies of a card are drawn once, with their number.
function stacked(cards) {
  const kept = [];
  for (const card of cards) {
    const last = kept.at(-1);
    if (!card.title || card.title !== last?.title) kept.push(card);
    else last.dataset.copies = Number(last.dataset.copies ?? 1) + 1;
  }
  return kept;
}

// Which of these cards have joined a hand that has kept all its others.
function newcomers(cards, before = []) {
  const left = [...before];
  const isNew = cards.map((code) => !left.includes(code) || !left.splice(left.indexOf(code), 1));
  return before.length && !left.length ? isNew : [];
}

const chip = (text, colour) => make("span", `chip ${colour}`, text);

function sentences(step) {
  return step.lines.map(([seat, ...words], place) => {
    const parts = words.map((word) => (Array.isArray(word) ? chip(...word) : word));
    const goesOn = place > 0 && step.lines[place - 1][0] === seat;
    if (seat !== null && !goesOn) parts.unshift(make("bdi", "", data.names[seat]));
    const joint = goesOn && words[0].startsWith?.("and ") ? "joined" : "";
    return make("span", `line ${joint}`, ...parts.flatMap((part) => [part, " "]));
  });
}

function remarksOn(step) {
  return (step.remarks ?? []).map(({ text, mistake }) =>
    make("p", mistake ? "remark mistake" : "remark", text),
  );
}

// The table.

// Clockwise from the nearest seat: up the left, along the far side and down the right.
function placeSeats() {
  const count = data.names.length;
  const isCrowded = count > 5;
  const beside = isCrowded ? Math.floor((count - 1) / 2) : count > 3 ? 1 : 0;
  byId("table").classList.toggle("crowded", isCrowded);
  return data.names.map((_, seat) => {
    const place = (seat - (data.seat ?? 0) + count) % count;
    const where = !place ? "near" : place <= beside ? "left" : place < count - beside ? "far" : "right";
    const box = make("section", "seat");
    box.dataset.seat = seat;
    box.style.order = place;
    byId(where).append(box);
    return box;
  });
}

function drawSeat(box, seat, step) {
  const hand = step.hands[seat];
  const { size, fronts, backs, status } = hand;
  const notes = [
    data.sides && `team ${data.sides[seat] + 1}`,
    (games.length > 1 || step.table.totals.some(Boolean)) && `score ${step.table.totals[seat]}`,
    backs.length && !fronts.length && "backs",
  ];
  const name = make("bdi", "name", data.names[seat]);
  name.title = `seat ${seat}: ${data.names[seat]}`;
  const label = status || (size === 1 ? "1 card" : `${size} cards`);
  const heading = make(
    "h2",
    "",
    name,
    make("span", status || size === 1 ? "count notable" : "count", label),
    make("span", "notes", notes.filter(Boolean).join(" · ")),
  );
  const before = step === games[step.table.game][0] ? null : steps[step.index - 1].hands[seat];
  const bulk = size > HUGE_HAND ? "huge" : size > LARGE_HAND ? "large" : "";
  box.replaceChildren(heading, make("div", `hand ${bulk}`, ...cardsOf(hand, before)));
  box.classList.toggle("moving", step.table.seat === seat);
  box.dataset.status = status;
}

function drawMiddle({ top, colour, clockwise, dark, owed, pile }) {
  byId("table").classList.toggle("dark", dark);
  byId("pile").textContent = pile;
  byId("top").replaceChildren(face(top, "card"));
  byId("top-name").textContent = data.cards[top].name;
  byId("colour").replaceChildren(colour ? chip(colour, colour) : "no colour");
  byId("direction").textContent = byId("direction").className = clockwise ? "clockwise" : "anticlockwise";
  byId("side").textContent = !data.flip ? "" : dark ? "dark side" : "light side";
  byId("owed").textContent = owed ? `${owed} to take` : "";
}

// Not scrollIntoView, which would scroll a notebook too.
function bringIntoView(box) {
  const isWide = getComputedStyle(byId("table")).overflowY === "auto";
  const isListed = getComputedStyle(byId("middle")).position === "sticky";
  const ceiling = isListed ? byId("middle").offsetHeight : isWide ? byId("table").offsetTop : 0;
  const { top, bottom } = box.getBoundingClientRect();
  const below = Math.max(0, bottom + 4 - document.querySelector("footer").getBoundingClientRect().top);
  (isWide ? byId("table") : window).scrollBy(0, Math.min(top - ceiling, below));
}

function slideTopCardFrom(box) {
  if (matchMedia("(prefers-reduced-motion: reduce)").matches) return;
  const card = byId("top").firstChild;
  const [from, to] = [box, card].map((each) => each.getBoundingClientRect());
  const translate = `${from.x + from.width / 2 - to.x}px ${from.y - to.y}px`;
  card.animate([{ translate, scale: 0.6 }, {}], { duration: 220, easing: "ease-out" });
}

// The lists and the curve.

function row(step, ...content) {
  const turn = make("span", "turn", step.table.turn || "");
  const button = make("button", isMistake(step) ? "row mistake" : "row", turn, make("span", "", ...content));
  button.onclick = () => jump(step.index);
  return button;
}

function listMoves(step) {
  const rows = byId("moves").querySelector(".rows");
  const game = games[step.table.game];
  const place = step.index - game[0].index;
  const around = (reach) => game.slice(Math.max(0, place - reach), place + reach);
  if (!around(MOVES_LISTED / 4).every((each) => listed.has(each))) {
    listed = new Map(around(MOVES_LISTED).map((each) => [each, row(each, ...sentences(each))]));
    rows.replaceChildren(...listed.values());
  }
  for (const [each, button] of listed) {
    button.ariaCurrent = each === step ? "step" : null;
    button.tabIndex = each === step ? 0 : -1;
  }
  rows.scrollTop = listed.get(step).offsetTop - rows.clientHeight / 2;
}

const along = (step, game) => (step.index - game[0].index) / Math.max(1, game.length - 1);

function drawCurve(game) {
  const known = game.filter((step) => "chance" in step);
  byId("chances").hidden = !known.length;
  if (!known.length) return;
  const scale = [0.25, 0.5, 1].find((most) => known.every((step) => step.chance <= most));
  byId("scale").textContent = `${100 * scale}%`;
  const points = known.map((step) => [along(step, game), 1 - step.chance / scale]);
  const area = [[points[0][0], 1], ...points, [points.at(-1)[0], 1]];
  byId("curve").querySelector("polyline").setAttribute("points", points.join(" "));
  byId("curve").querySelector("polygon").setAttribute("points", area.join(" "));
  for (const old of byId("curve").querySelectorAll("b")) old.remove();
  for (const step of known.filter(isMistake)) {
    const mark = make("b", "", "!");
    mark.style.left = `${100 * along(step, game)}%`;
    mark.style.bottom = `${(100 * step.chance) / scale}%`;
    byId("curve").append(mark);
  }
}

function drawChance(step, game) {
  const latest = game.findLast((each) => each.index <= step.index && "chance" in each);
  const figure = latest ? `${Math.round(100 * latest.chance)}%` : "–";
  byId("chance").replaceChildren("Winning chances ", make("strong", "", figure));
  byId("now").style.left = `${100 * along(step, game)}%`;
}

// Moving through the game.

function show(index) {
  const step = steps[Math.max(0, Math.min(index, steps.length - 1))];
  const game = games[step.table.game];
  if (step.table.game !== current?.table.game) drawCurve(game);
  const before = current;
  current = step;
  seats.forEach((box, seat) => drawSeat(box, seat, step));
  drawMiddle(step.table);
  drawChance(step, game);
  listMoves(step);
  byId("caption").replaceChildren(make("p", "move", ...sentences(step)), ...remarksOn(step));
  byId("turn").textContent = `Turn ${step.table.turn} of ${game.at(-1).table.turn}`;
  byId("deal").selectedIndex = step.table.game;
  Object.assign(byId("slider"), { min: game[0].index, max: game.at(-1).index, value: step.index });
  byId("first").ariaDisabled = step === game[0];
  byId("last").ariaDisabled = step === game.at(-1);
  byId("previous").ariaDisabled = step === steps[0];
  byId("next").ariaDisabled = step === steps.at(-1);
  const mover = seats[step.table.seat];
  if (!mover || !before) return;
  bringIntoView(mover);
  if (step.index === before.index + 1 && step.table.top !== before.table.top) slideTopCardFrom(mover);
}

function pause() {
  clearInterval(timer);
  timer = null;
  byId("play").textContent = "Play";
}

function jump(index) {
  pause();
  show(index);
}

function playOrPause() {
  if (timer) return pause();
  show(current === steps.at(-1) ? 0 : current.index + 1);
  byId("play").textContent = "Pause";
  timer = setInterval(() => {
    show(current.index + 1);
    if (current === steps.at(-1)) pause();
  }, PLAY_MILLISECONDS);
}

const buttons = {
  first: () => jump(games[current.table.game][0].index),
  previous: () => jump(current.index - 1),
  play: playOrPause,
  next: () => jump(current.index + 1),
  last: () => jump(games[current.table.game].at(-1).index),
  mistake: () => jump((mistakes.find((step) => step.index > current.index) ?? mistakes[0] ?? current).index),
};
const keys = {
  Home: buttons.first,
  ArrowLeft: buttons.previous,
  " ": buttons.play,
  ArrowRight: buttons.next,
  End: buttons.last,
  PageUp: () => jump(current.index - 10),
  PageDown: () => jump(current.index + 10),
  m: buttons.mistake,
  M: buttons.mistake,
};

for (const [id, action] of Object.entries(buttons)) byId(id).onclick = action;
document.onkeydown = (event) => {
  const isTaken = event.altKey || event.ctrlKey || event.metaKey || event.target === byId("deal");
  if (isTaken || !keys[event.key]) return;
  event.preventDefault();
  keys[event.key]();
};
byId("slider").oninput = (event) => jump(event.target.valueAsNumber);
byId("curve").onclick = (event) => {
  const { left, width } = byId("curve").getBoundingClientRect();
  const game = games[current.table.game];
  jump(game[0].index + Math.round(((event.clientX - left) / width) * (game.length - 1)));
};
byId("deal").append(...games.map((_, game) => new Option(`Deal ${game + 1} of ${games.length}`)));
byId("deal").hidden = games.length < 2;
byId("deal").onchange = (event) => {
  jump(games[event.target.selectedIndex][0].index);
  event.target.blur(); // so that the arrows step through it
};
byId("mistake").hidden = byId("mistakes").hidden = !mistakes.length;
byId("mistakes").querySelector(".rows").append(...mistakes.map((step) => row(step, ...remarksOn(step))));

document.body.classList.toggle("remarked", steps.some((step) => step.remarks));

const seats = placeSeats();
show(games[data.game][0].index);
