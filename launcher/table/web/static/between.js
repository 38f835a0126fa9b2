// The screens between rounds, and after the last.

import { button, choice } from "./controls.js";
import { h } from "./dom.js";
import { tap } from "./link.js";
import { closeAll, open } from "./page.js";
import { avatar, colourOf, nameOf, some } from "./parts.js";
import { caption, standings } from "./scores.js";
import { openNewMatch } from "./setup.js";

export function betweenRounds(match) {
  const first = match.seating[(match.seating.indexOf(match.dealer) + 1) % match.seating.length];
  return {
    body: [
      caption(match, `${nameOf(first)} plays first.`, button("dealer", "Dealer", () => open(dealer), "ghost")),
      standings(match),
    ],
    dock: [
      button("deal", match.holding.length ? "Deal the rest" : "Deal", () => tap("deal"), "go"),
      button("dealt-by-hand", "We dealt by hand", () => tap("dealt_by_hand")),
    ],
  };
}

const dealer = (_, { match }) => match?.stage === "shuffle" && {
  title: "Who deals?",
  body: choice("choose-dealer", "Dealer", match.seating.map((player) => [player, nameOf(player)]), match.dealer,
    async (player) => (await tap("choose_dealer", { player })) && closeAll()),
};

export const won = (match) => ({
  says: {
    detail: `${match.scores[match.winner]} points in ${some(match.winning_round, "round")}. What a game.`,
    scene: h("div.winner", { "aria-hidden": "true" },
      h("div.confetti", Array.from({ length: 24 }, (_, n) => h("i", { style: `--n: ${n}; --late: ${(n * 7) % 11}; ${colourOf(n)}` }))),
      h("div.crowned", h("div.crown"), avatar(match.winner))),
  },
  body: [caption(match), standings(match)],
  dock: button("play-again", "Play again", openNewMatch, "go"),
});
