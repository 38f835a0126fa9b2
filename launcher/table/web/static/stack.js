// Mega Hit: while a stack of hits can still be passed on, each way to pass it is one tap.

import { button } from "./controls.js";
import { force, openLastCard } from "./debts.js";
import { h } from "./dom.js";
import { cardFace, cardStyle, nameOf, penalty } from "./parts.js";

// Nobody has pressed for it yet, and no card follows a last card.
export const canBePassedOn = (debt, match) => debt.stack > 0 && !debt.drawn.length && !match.counting;

// It takes the players' place for that moment. The page does not know which way play goes, so a Hit is
// offered for both neighbours.
export function waysToPassOn(match) {
  const debt = match.owed.find((one) => canBePassedOn(one, match));
  if (!debt) return null;
  const place = match.seating.indexOf(debt.player);
  const others = [...match.seating.slice(place + 1), ...match.seating.slice(0, place)];
  const neighbours = [...new Set([others[0], others.at(-1)])];
  const way = (card, player) => button("pass-on", cardFace({ name: card, title: nameOf(player) }),
    () => force({ card, player }), cardStyle(card),
    { "aria-label": `${penalty(card).title}: ${nameOf(player)}`, aim: `${debt.tap} ${card} ${player}` });
  return h("div.pass-on",
    h("div.row", h("h3", `Did ${nameOf(debt.player)} pass it on?`), button("other-card", "Other card", openLastCard)),
    h("p", "With a Hit, to:"),
    h("div.cards.hits", neighbours.map((player) => [way("hit1", player), way("hit2", player)])),
    h("p", "With an Attack-Attack, to:"),
    h("div.cards.attacks", others.map((player) => way("attack", player))));
}
