// How cards and players look. What a card does comes from the table.

import { h } from "./dom.js";
import { page } from "./page.js";

const LOOKS = {
  skip: ["⊘", "blue"], reverse: ["⇄", "green"], hit2: ["×2", "red"], discard: ["≡", "yellow"], wild: ["★", "wild"],
  attack: ["◎", "wild"], custom: ["✎", "plain"], hit4: ["×4", "blue"], hitfire: ["∞", "wild"], allhit: ["✺", "green"],
  hit1: ["×1", "green"], trade: ["⇅", "red"], uno: ["!", "yellow"],
};

export const isNumber = (name) => !(name in LOOKS);
const look = (name) => LOOKS[name] ?? [name, ["green", "red", "yellow", "blue"][name % 4]];
export const cardStyle = (name) => `card ${look(name)[1]}`;
export const cardFace = ({ name, title }, symbol = look(name)[0]) =>
  (isNumber(name) ? h("b", symbol) : [h("b", { "data-sign": symbol, "aria-hidden": "true" }), h("small", title)]);

export const edition = (wanted = page.state.match?.edition) =>
  page.state.editions.find(({ name }) => name === wanted) ?? page.state.editions[0];
export const penalty = (wanted) => edition().penalties.find(({ name }) => name === wanted);

export const some = (count, one, many = `${one}s`) => `${count} ${count === 1 ? one : many}`;

// A name that runs from right to left would turn the words and numbers beside it, so it is fenced off.
const RIGHT_TO_LEFT = /[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc\u{10800}-\u{10fff}\u{1e800}-\u{1efff}]/u;
export const isolated = (name) => (RIGHT_TO_LEFT.test(name) ? `\u2068${name}\u2069` : name);

// `nameOf` is for showing, and `typedName` for a box or a tap.
export const typedName = (player) => page.state.match.players[player].name;
export const nameOf = (player) => isolated(typedName(player));
export const colourOf = (player) => `--seat: hsl(${(player * 137 + 350) % 360} 85% 72%)`;

// A flag, or a letter with its marks, is several characters. An old browser takes them one by one.
const segmenter = Intl.Segmenter && new Intl.Segmenter();
export const letters = (text) => (segmenter ? Array.from(segmenter.segment(text), ({ segment }) => segment) : [...text]);
export const initial = (name) => letters(name)[0].toUpperCase();

export const avatar = (player, sign = initial(typedName(player))) =>
  h("span.avatar", { style: colourOf(player), "aria-hidden": "true" }, sign);

// Where a name must be cut short, the start that it shares with another gives way first: "Gran… Rose".
function nameParts(player) {
  if (RIGHT_TO_LEFT.test(typedName(player))) return h("span", { dir: "auto" }, typedName(player)); // its letters join up
  const name = letters(typedName(player));
  const shared = Math.max(0, ...page.state.match.players.map((other, number) => {
    const differs = name.findIndex((_, place) => !other.name.startsWith(name.slice(0, place + 1).join("")));
    return number === player ? 0 : differs < 0 ? name.length : differs;
  }));
  const wordStart = name.lastIndexOf(" ", shared) + 1;
  const cut = shared < 6 ? 0 : wordStart && shared - wordStart < 6 ? wordStart - 1 : shared - 2;
  return [cut > 0 && h("span.shared", name.slice(0, cut).join("")), h("span", name.slice(cut).join(""))];
}

// A player's tile: who, a word about them, and a figure.
export const tileFace = (player, note, figure, sign) => [
  avatar(player, sign),
  h("span.name", h("strong", nameParts(player)), note),
  figure !== undefined && h("span.score", figure),
];
export const tileProps = (player) => ({ key: player, style: colourOf(player), "data-player": typedName(player) });

// Up to five players get a row each, and more share two columns.
export function tiles(list, style = "") {
  const many = list.length > 5;
  const rows = many ? Math.ceil(list.length / 2) : list.length;
  return h("div.tiles", { class: `${many ? "many" : "few"} ${style}`, style: `--rows: ${rows}` }, list);
}

export const tag = (text, style = "") => h("span.tag", { class: style }, text);

// Taps and sheets that were meant for one screen end with it.
export const screenOf = (match) => match && `${match.id} ${match.rounds.length} ${match.stage}`;
