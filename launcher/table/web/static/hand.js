// The keypad for one hand. What is typed stays on this phone until it is whole, and then adds to the cards.

import { NUMBER, button, field, typedNumber } from "./controls.js";
import { h } from "./dom.js";
import { tap } from "./link.js";
import { close, draftOf, open, page, toast } from "./page.js";
import { avatar, cardFace, cardStyle, edition, nameOf, screenOf, some } from "./parts.js";

const NOT_A_NUMBER = "Type whole points in digits, like 45.";

export function countOf({ screen, match: id, round }, match) {
  if (round) return match?.id === id && match.rounds[round - 1];
  return screen === screenOf(match) && match.counting && match.tally;
}

function handOf({ place, player }) {
  const tally = countOf(place, page.state.match);
  return tally && tally.winner !== player && tally.playing.includes(player) && tally.hands[player];
}

const send = ({ place, player }, name, fields, options) => tap(name, { player, round: place.round, ...fields }, options);

// The other phones learn that the hand is being counted, and wait for it.
const begin = (sheet) => sheet.place.round || handOf(sheet).progress === "counting" || send(sheet, "begin_hand", {}, { quiet: true });

// Points that were being typed on this phone when the count was broken off.
export const pointsLeftTyped = (place, player) => draftOf(keypad, [place, player])?.text;

export function openHand(place, player) {
  open(keypad, { place, player, before: handOf({ place, player }) }, [place, player]);
  return begin({ place, player });
}

// Resolves to whether the table has the number that is in the box.
async function sendTyped(sheet) {
  const { text, was } = sheet;
  if (text === undefined) return true;
  const points = typedNumber(text);
  if (points === null) return toast(NOT_A_NUMBER), false;
  if (!(await send(sheet, "type_points", { points, was }))) {
    sheet.was = handOf(sheet)?.typed; // the person has now been told of it
    return false;
  }
  sheet.was = points;
  if (sheet.text === text) sheet.text = undefined;
  return true;
}

// A hand that was only looked at goes back to how it was.
function isUnchanged(sheet) {
  const { before } = sheet, hand = handOf(sheet);
  return before.progress !== "counting" && hand?.typed === before.typed && `${hand.cards}` === `${before.cards}`;
}

keypad.onleave = async (sheet) => {
  if (!(await sendTyped(sheet))) return;
  delete page.drafts[sheet.draft]; // the table has it now
  if (sheet.place.round || !isUnchanged(sheet)) return;
  send(sheet, "finish_hand", { points: sheet.before.points, unchanged: true }, { quiet: true });
};

export function keypad(sheet) {
  const hand = handOf(sheet);
  if (!hand) return null;
  const { faces } = edition();
  const typed = sheet.text === undefined ? hand.typed : typedNumber(sheet.text);
  const points = typed === null ? null : hand.points - hand.typed + typed;
  const done = async () => {
    if (!(await sendTyped(sheet))) return;
    if (sheet.place.round || await send(sheet, "finish_hand", { points, unchanged: isUnchanged(sheet) })) close(sheet);
  };
  const ontype = () => {
    if (sheet.text === undefined) Object.assign(sheet, { was: hand.typed, kept: ["was"] });
    if (page.connected && !page.pending) begin(sheet);
  };
  const key = (face) => button("key", cardFace(face), () => send(sheet, "add_card", { card: face.name }, { another: "There are two" }),
    cardStyle(face.name), { "aria-label": face.title });
  const held = (card) => {
    const { title } = faces.find(({ name }) => name === card);
    return button("take-back", title, () => send(sheet, "remove_card", { card }), "", { "aria-label": `Take back ${title}` });
  };
  return {
    title: [avatar(sheet.player), `${nameOf(sheet.player)}'s hand`],
    body: [
      h("div.held", hand.cards.length ? [...hand.cards].reverse().map(held) : h("p", "Tap each card. Colours don't matter.")),
      h("div.cards.keys", faces.map(key)),
      h("label.row", { class: typed === null && "wrong" },
        h("span", typed === null ? NOT_A_NUMBER : hand.cards.length ? "More points, typed" : "Or type the points"),
        field("points", sheet, "text", { ...NUMBER, value: String(hand.typed || ""), "aria-label": "Points", ontype, onenter: done })),
    ],
    foot: button("hand-done", points === null ? "Check the number" : `Done: ${some(points, "point")}`, done, "go",
      { disabled: points === null }),
  };
}
