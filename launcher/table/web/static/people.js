// People come, go, change seats and change names. Their scores stay.

import { button, field, nameBox, nameLimit } from "./controls.js";
import { h } from "./dom.js";
import { tap } from "./link.js";
import { close, open, set } from "./page.js";
import { avatar, nameOf, typedName } from "./parts.js";

export function people(sheet, { match }) {
  if (!match) return null;
  const { seating } = match;
  const add = async () => (await tap("add_player", { name: sheet.name ?? "" })) && set(sheet, { name: "" });
  const swap = (seat, other) => () =>
    tap("reseat", { was: seating, seating: seating.map((player, n) => (n === seat ? seating[other] : n === other ? seating[seat] : player)) });
  const row = (player, seat) => h("li.row", { key: player }, avatar(player),
    button("edit-player", [h("span", nameOf(player)), "✎"], () => open(person, { player }, [match.id, player]), "wide",
      { "aria-label": `Change ${nameOf(player)}` }),
    button("seat-up", "↑", swap(seat, seat - 1), "square", { disabled: !seat, "aria-label": `Move ${nameOf(player)} up` }),
    button("seat-down", "↓", swap(seat, seat + 1), "square",
      { disabled: seat === seating.length - 1, "aria-label": `Move ${nameOf(player)} down` }));
  const away = [...match.players.keys()].filter((player) => !seating.includes(player));
  return {
    title: "Players",
    body: [
      h("p", "In their seats, going left. Scores are kept."),
      h("ol.seats", seating.map(row)),
      away.length > 0 && h("div.choice", away.map((player) =>
        button("return", `${nameOf(player)} is back`, () => tap("add_player", { name: typedName(player) })))),
    ],
    foot: [
      field("new-name", sheet, "name", { ...nameBox(sheet.name), placeholder: "Somebody new", "aria-label": "New player", onenter: add }),
      button("add-player", "Add", add, "go narrow"),
      nameLimit(sheet.name),
    ],
  };
}

export function person(sheet, { match }) {
  const { player } = sheet;
  if (!match?.seating.includes(player)) return null;
  const rename = async () => (await tap("rename_player", { player, name: sheet.name ?? typedName(player) })) && close(sheet);
  return {
    title: [avatar(player), nameOf(player)],
    body: [
      h("div.row", field("rename", sheet, "name", { ...nameBox(sheet.name), value: typedName(player), "aria-label": "Name", onenter: rename }),
        button("save-name", "Rename", rename, "go narrow")),
      nameLimit(sheet.name),
      button("remove-player", `${nameOf(player)} leaves the table`, () => tap("remove_player", { player })),
      h("p", "Their score waits for them, should they come back."),
    ],
  };
}
