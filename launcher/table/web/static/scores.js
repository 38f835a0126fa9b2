// The standings, the rounds so far, and who has been lucky.

import { button } from "./controls.js";
import { correction } from "./count.js";
import { h } from "./dom.js";
import { open } from "./page.js";
import { edition, nameOf, some, tag, tileFace, tileProps, tiles } from "./parts.js";

export function caption(match, hint, extra) {
  const round = match.winner === null ? `Round ${match.rounds.length + 1}` : "Final scores";
  return h("div.caption",
    h("p", h("strong", `${round} · ${edition().title ?? match.edition} deck`), h("span", hint ?? `First to ${match.target}.`)),
    extra, button("scores", "Scores", () => open(scores), "ghost"));
}

// Best first, with the points just won. Somebody who has left stays if they have any.
export function standings(match) {
  const { scores, seating } = match;
  const left = [...scores.keys()].filter((player) => scores[player] && !seating.includes(player));
  const rank = (player) => (player === match.winner ? Number.MAX_SAFE_INTEGER : scores[player]); // the first there wins
  const newest = match.rounds.at(-1);
  return tiles([...seating, ...left].sort((a, b) => rank(b) - rank(a)).map((player) => {
    const note = left.includes(player) ? tag("has left")
      : player === newest?.winner ? tag(`+${newest.points}`, "gold")
      : player === match.dealer && match.winner === null && tag("dealer");
    const place = newest && 1 + scores.filter((_, other) => rank(other) > rank(player)).length;
    const props = tileProps(player);
    props.style += `; --share: ${Math.min(1, scores[player] / match.target)}`;
    return h("div.tile.standing", props, tileFace(player, note, scores[player], place));
  }));
}

const scores = (_, { match }) => match && {
  title: `First to ${match.target}`,
  body: [
    standings(match),
    match.rounds.length > 0 && h("h4", "Rounds"),
    h("ol.lines", match.rounds.map(({ winner, points }, n) =>
      h("li", h("span", `Round ${n + 1}: `, h("strong", nameOf(winner)), ` +${points}`),
        button("correct", "Correct", () => open(correction, { match: match.id, round: n + 1 }), "",
          { "aria-label": `Correct round ${n + 1}` })))),
    match.presses > 0 && luck(match),
  ],
};

function luck(match) {
  const rate = ({ cards, presses }) => cards / presses;
  const tried = match.players.filter(({ presses }) => presses).sort((a, b) => rate(a) - rate(b));
  const luckiest = match.luckiest.map(nameOf).join(" and ");
  const figure = (count, one, many = one) => h("div", h("b", count), count === 1 ? one : many);
  return [
    h("h4", luckiest ? `Luckiest: ${luckiest}` : "Luck so far"),
    h("div.figures", figure(match.presses, "press", "presses"), figure(match.cards, "card flown", "cards flown"),
      figure(match.biggest, "biggest blast")),
    h("ul.lines", tried.map(({ name, cards, presses }) =>
      h("li", h("strong", name), `${some(cards, "card")} in ${some(presses, "forced press", "forced presses")}`))),
  ];
}
