// Cards that force presses: the row of them to tap, a card of the table's own, and what a player owes.

import { button, choice, stepper } from "./controls.js";
import { h } from "./dom.js";
import { tap } from "./link.js";
import { closeAll, open, page, set } from "./page.js";
import { cardFace, cardStyle, edition, nameOf, penalty, screenOf, tileFace, tileProps, tiles } from "./parts.js";

const HOUSE_CARDS = 3;

// A sheet remembers what was on show when it opened: another phone may report the same card meanwhile.
const fromNow = () => ({ seen: page.state.serial, screen: screenOf(page.state.match) });
const applies = ({ screen, player }, match) =>
  screen === screenOf(match) && (player === undefined || match.seating.includes(player));

export async function force(fields, seen) {
  if (await tap("force", fields, { seen, another: "It's another one" })) closeAll();
  else page.sheets.forEach((sheet) => (sheet.seen = page.state.serial));
}

const named = (title, player) => ({ "aria-label": `${title}: ${nameOf(player)}` });

// The newest of the family's own cards. Each place is kept free, so that a new card moves no other.
function houseCards(player, seen, places) {
  const cards = page.state.match.house_cards.slice(-places);
  return Array.from({ length: places }, (_, place) => {
    const house = cards[place];
    if (!house) return h("span.card.free");
    const title = { one: "Custom", others: "Others", everyone: "All" }[house.whom];
    return button("house-card", cardFace({ name: "custom", title }, `×${house.presses}`),
      () => force({ card: "custom", player, house }, seen), cardStyle("custom"), named(`${title} ${house.presses}`, player));
  });
}

export const penaltyCards = (player, seen, housePlaces = 1) => h("div.cards",
  edition().penalties.filter(({ name }) => name !== "custom").map((one) =>
    button("penalty", cardFace(one), () => force({ card: one.name, player }, seen), cardStyle(one.name), named(one.title, player))),
  button("custom", cardFace(penalty("custom")), () => open(custom, { ...fromNow(), player, presses: 1, whom: "one" }),
    cardStyle("custom"), named("Custom", player)),
  houseCards(player, seen, housePlaces));

export const debtButtons = ({ tap: card, player }, style) => [
  button("already-pressed", "Already pressed", () => tap("already_pressed", { tap: card, player }), style, { aim: `${card} ${player}` }),
  button("cancel", "Cancel", () => tap("cancel", { tap: card }), style, { aim: card }),
];

export const openPenalties = (player) => open(penalties, { ...fromNow(), player });
export const openLastCard = () => open(lastCard, fromNow());

function penalties(sheet, { match }) {
  if (!applies(sheet, match)) return null;
  const name = nameOf(sheet.player);
  const debts = match.owed.filter(({ player }) => player === sheet.player);
  return {
    title: `What hit ${name}?`,
    body: [
      debts.map((debt) => h("div.debt",
        h("p", h("strong", penalty(debt.card).title), penalty(debt.card).until_cards ? " until cards come" : ` ${debt.left} to go`),
        debtButtons(debt))),
      penalty("allhit") && h("p", `Tap All Hit if ${name} played it.`),
      penaltyCards(sheet.player, sheet.seen, HOUSE_CARDS),
    ],
  };
}

const lastCard = (sheet, { match }) => applies(sheet, match) && {
  title: "Who must press?",
  body: [
    penalty("allhit") && h("p", "For All Hit, tap whoever played it."),
    tiles(match.seating.map((player) => button("last-victim", tileFace(player),
      () => open(penalties, { ...sheet, view: penalties, player }), "tile", tileProps(player)))),
  ],
};

function custom(sheet, { match, max_presses }) {
  if (!applies(sheet, match)) return null;
  const { player, presses, whom } = sheet;
  const name = nameOf(player);
  return {
    title: "Your own card",
    body: [
      choice("custom-whom", "Who presses", [["one", name], ["others", `All but ${name}`], ["everyone", "Everyone"]], whom,
        (whom) => set(sheet, { whom })),
      stepper(presses, max_presses, (presses) => set(sheet, { presses }),
        h("output", presses === 1 ? "1 press" : `${presses} presses`)),
      h("p", "The page keeps your last three:"),
      h("div.cards", houseCards(player, sheet.seen, HOUSE_CARDS)),
    ],
    foot: button("custom-play", "Play it", () => force({ card: "custom", player, house: { presses, whom } }, sheet.seen), "go"),
  };
}
