// The screens of a round: the deal, and play.

import { button } from "./controls.js";
import { openPenalties, penaltyCards } from "./debts.js";
import { h } from "./dom.js";
import { tap } from "./link.js";
import { page } from "./page.js";
import { penalty, tag, tileFace, tileProps, tiles } from "./parts.js";
import { room } from "./room.js";
import { caption } from "./scores.js";
import { waysToPassOn } from "./stack.js";

export function dealing(match) {
  const toCome = [...match.throws, ...match.holds];
  const { undo } = page.state;
  return {
    // Back takes back the tap on Deal. The hands that have flown are remembered.
    depth: undo?.label === "The deal" ? 1 : 0,
    back: () => tap("undo_step", { step: undo.step }),
    body: [caption(match), tiles(match.seating.map((player) => {
      const waiting = toCome.some((due) => due.player === player);
      return h("div.tile", { ...tileProps(player), class: toCome[0]?.player === player && "up" },
        tileFace(player, waiting ? player === match.dealer && tag("dealer") : tag("✓ dealt", "good"), match.scores[player]));
    }))],
    dock: [
      match.holds.length > 0 && button("deal", "Deal the rest", () => tap("deal"), "go"),
      button("dealt-by-hand", "We dealt by hand", () => tap("dealt_by_hand")),
      !match.holds.length && button("misdeal", "Deal again", () => tap("redeal")),
    ],
  };
}

export function playing(match) {
  const roomy = match.seating.length <= room.seatsWithCards;
  const seat = (player) => {
    const up = (match.throws[0] ?? match.owed[0])?.player === player && "up";
    const face = tileFace(player, note(match, player), match.scores[player]);
    const tile = button("player", face, () => openPenalties(player), `tile ${(!roomy && up) || ""}`, tileProps(player));
    return roomy ? h("div.seat", { ...tileProps(player), "data-player": false, class: up }, tile, penaltyCards(player)) : tile;
  };
  return {
    body: (!roomy && waysToPassOn(match)) || [caption(match, roomy ? "Tap a card under the player it hits." : "Tap the player that a card hits."),
      tiles(match.seating.map(seat), roomy ? "roomy" : "")],
    dock: button("went-out", "Somebody went out!", () => tap("end_round"), "go"),
  };
}

function note(match, player) {
  const debts = match.owed.filter((debt) => debt.player === player);
  const untilCards = debts.filter((debt) => penalty(debt.card).until_cards);
  const owes = debts.reduce((sum, debt) => sum + (untilCards.includes(debt) ? 1 : debt.left), 0);
  if (owes) return tag(`owes ${owes}${untilCards.length ? "+" : ""}`, "owes");
  const best = Math.max(...match.seating.map((one) => match.scores[one]));
  if (best && match.scores[player] === best) return tag("★ leads", "gold");
  if (match.luckiest.includes(player)) return tag("♣ lucky", "good");
  return player === match.dealer && tag("dealer");
}
