// How to play, for the deck in use.

import { h } from "./dom.js";
import { page } from "./page.js";
import { cardFace, cardStyle, edition, isNumber } from "./parts.js";

const rule = (name, text) => h("p", h("strong", name), " ", text);
const legend = (face, name, text) => h("li", h("span", { class: cardStyle(face.name) }, cardFace(face)), rule(name, text));

export function rules(_, { match }) {
  const { faces, penalties, stacks } = edition(match?.edition ?? page.mine.form?.edition);
  const missedUno = penalties.find(({ name }) => name === "uno");
  return {
    title: "How to play",
    body: [
      h("p.warn", "Aim the launcher along the table, never at a face."),
      rule("Your turn.", "Play a wild card, or one that matches the top card's colour, number or symbol. " +
        "If you can't, or would rather not, press once and keep whatever comes out."),
      rule("UNO!", `Say it when you are down to one card. Caught before the next turn starts? Press ${missedUno.presses} times.`),
      rule("Going out.", "Empty your hand to score all the cards that the others hold, after any presses that " +
        "your last card forces on them. The first to 500 wins."),
      h("ul.legend", legend({ name: "7" }, "1 to 9.", "Worth their number."),
        faces.filter(({ name }) => !isNumber(name)).map((face) =>
          legend(face, `${face.title}, ${face.points} points:`, `${face.does}.`))),
      rule("One more card.", "After a Skip or a Reverse you may play another at once."),
      rule("The first card.", "A Hit or a Skip falls on the first player. After a Reverse the dealer starts, " +
        "going right. For a wild card the first player names the colour, and the victim of an Attack-Attack."),
      rule("Out of cards.", "Shuffle and load the discards, all but the top one. A press that was cut short counts, " +
        "and its missing cards come after the reload."),
      stacks ? rule("Hits stack.", "When you are hit, play any Hit or Attack-Attack to pass all the presses on. " +
        "Whoever can't or won't presses for the sum. These rules come from players' summaries.")
        : rule("No stacking, no challenges.", ""),
      rule("Agree before you start.", "The printed rules allow the extra card after Skip or Reverse only with two " +
        "players. After an Attack-Attack, play goes on from its victim; some tables go on from the attacker."),
      h("p", h("small", "UNO is Mattel's trademark. This project is not affiliated with Mattel.")),
    ],
  };
}
