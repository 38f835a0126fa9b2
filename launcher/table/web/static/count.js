// The end of a round: who went out, and each hand's points. The same tiles correct a scored round.

import { button } from "./controls.js";
import { openLastCard } from "./debts.js";
import { h } from "./dom.js";
import { countOf, openHand, pointsLeftTyped } from "./hand.js";
import { tap } from "./link.js";
import { back, close, closeAll, open, page, set } from "./page.js";
import { nameOf, screenOf, some, tag, tileFace, tileProps, tiles } from "./parts.js";

const PROGRESS = { uncounted: ["tap to count"], counting: ["counting…", "owes"], counted: ["✓ counted", "good"] };
const ASKED_AGAIN = { headline: "Who went out?", detail: "Tap the player with no cards left. What is counted is kept." };
// A counted hand is "counting" again after a return to the game, or once it has grown, though no phone has it open.
const NOT_DONE = { detail: 'A hand says "counting…" until somebody opens it and taps Done.' };

export function count(match) {
  const { tally } = match;
  const place = { screen: screenOf(match) };
  // Stepping back to the question is this phone's own business: the others count on.
  const askingAgain = tally.winner !== null && page.mine.askingAgain === place.screen;
  const asking = tally.winner === null || askingAgain;
  const ask = (again) => set(page.mine, { askingAgain: again && place.screen });
  const keepPlaying = async () => (await tap("keep_playing")) && ask(false);
  return {
    depth: asking ? 1 : 2,
    back: asking ? keepPlaying : () => ask(true),
    says: askingAgain ? ASKED_AGAIN : !asking && handsThatAre(tally, "counting").length > 0 && NOT_DONE,
    body: [
      h("div.caption",
        button("keep-playing", "Back to the game", keepPlaying, "ghost"),
        button("last-card", "Last card hits", openLastCard, "ghost")),
      asking ? whoWentOut(match, tally, undefined, () => ask(false)) : hands(match, tally, place),
    ],
    dock: give(match, place, asking),
  };
}

const inSeatOrder = (match, { playing }) =>
  [...new Set([...match.seating, ...playing])].filter((player) => playing.includes(player));
const handsThatAre = ({ playing, hands, winner }, progress) =>
  playing.filter((player) => player !== winner && hands[player].progress === progress).map(nameOf);

const whoWentOut = (match, tally, round, then) => tiles(inSeatOrder(match, tally).map((player) =>
  button("winner", tileFace(player), async () => (await tap("went_out", { player, round, first: tally.winner === null })) && then?.(),
    `tile ${player === tally.winner ? "up" : ""}`, tileProps(player))));

// `place` says which count it is: a `screen` for the round in play, or a `match` and a `round`.
const hands = (match, tally, place) => tiles(inSeatOrder(match, tally).map((player) => {
  const { points, progress } = tally.hands[player];
  if (player === tally.winner) {
    return button("change-winner", tileFace(player, tag("★ went out", "gold")), () => open(otherWinner, { place }),
      "tile up", tileProps(player));
  }
  const typed = pointsLeftTyped(place, player);
  const note = typed ? tag(`${typed} typed`, "owes")
    : place.round ? !points && tag(...PROGRESS.uncounted) : tag(...PROGRESS[progress]);
  return button("hand", tileFace(player, note, points || undefined), () => openHand(place, player), "tile", tileProps(player));
}));

// Whoever did not go out after all has a hand that nobody has counted, and a scored round would not wait for it.
function otherWinner(sheet, { match }) {
  const { place } = sheet, tally = countOf(place, match);
  const chosen = () => {
    close(sheet);
    const now = countOf(place, page.state.match), old = tally.winner;
    if (place.round && now && now.winner !== old && !now.hands[old].points) openHand(place, old);
  };
  return tally && { title: "Who went out?", body: whoWentOut(match, tally, place.round, chosen) };
}

function give({ tally, owed, throws }, place, asking) {
  const [counting] = handsThatAre(tally, "counting");
  const waitingFor = asking ? "Tap who went out"
    : owed.length || throws.length ? "The last cards come first"
    : counting ? `Still counting ${counting}` : !tally.points && "Count the hands";
  const score = () => handsThatAre(tally, "uncounted").length ? open(uncounted, { place }) : scoreRound(tally);
  return button("give", waitingFor || giveLabel(tally), score, "go", { disabled: Boolean(waitingFor) });
}

const giveLabel = ({ winner, points }) => `Give ${nameOf(winner)} ${some(points, "point")}`;
const scoreRound = async ({ points, winner }) => (await tap("score", { points, winner })) && closeAll();

const noCardsFor = (names) => h("p.warn", `No cards are counted for ${names.join(", ")}.`);

function uncounted({ place }, { match }) {
  const tally = countOf(place, match);
  const names = tally && tally.winner !== null ? handsThatAre(tally, "uncounted") : [];
  return names.length > 0 && {
    title: "Not everyone is counted",
    body: noCardsFor(names),
    foot: [button("count-on", "Count them", back, "go"),
      button("give-anyway", `Give ${tally.points} anyway`, () => scoreRound(tally))],
  };
}

export function correction({ match: id, round }, { match }) {
  const place = { match: id, round };
  const tally = countOf(place, match);
  const empty = tally ? tally.playing.filter((player) => player !== tally.winner && !tally.hands[player].points) : [];
  return tally && {
    title: `Round ${round}: ${nameOf(tally.winner)} +${tally.points}`,
    body: [h("p", "Tap a hand to correct it, or the winner to choose another."), hands(match, tally, place),
      empty.length > 0 && noCardsFor(empty.map(nameOf))],
  };
}
