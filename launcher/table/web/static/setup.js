// A new match: who is playing, and with which deck. Only its button starts it.

import { button, choice, field, nameBox, nameLimit } from "./controls.js";
import { h } from "./dom.js";
import { tap } from "./link.js";
import { closeAll, open, page, set } from "./page.js";
import { avatar, cardFace, cardStyle, edition, initial, typedName } from "./parts.js";

const MAX_PLAYERS = 10;

const blankForm = (match) => ({
  names: match?.seating.map(typedName) ?? [],
  edition: edition().name,
  all_hit_spares_player: match?.all_hit_spares_player ?? false,
  follows: match?.id,
});

// The form is this phone's own, and stays as it was left until a match starts.
function formAfter(match) {
  if (!page.mine.form || page.mine.form.follows !== match?.id) page.mine.form = blankForm(match);
  return page.mine.form;
}

export function firstMatch() {
  const form = formAfter(null);
  return { body: h("div.panel.stack", h("h3.spoken", "New match"), questions(form)), dock: start(form) };
}

// `answers` fills in some of the form, such as its `names`.
export function openNewMatch(answers = {}) {
  const { match } = page.state;
  if (!page.mine.form?.touched) delete page.mine.form; // people may have come and gone since
  Object.assign(formAfter(match), answers);
  if (match) open(newMatch, { follows: match.id });
  else closeAll();
}

// It goes away when another phone starts the next match first.
export const newMatch = ({ follows }, { match }) => match?.id === follows && {
  title: "New match",
  body: [
    match.winner === null && h("p.warn", "This ends the match in play. To change only the players, use Players in the menu."),
    questions(formAfter(match)),
  ],
  foot: start(formAfter(match)),
};

const start = ({ touched, ...form }) => button("start", "Start the match",
  async () => (await tap("start", { ...form, names: Array.from(form.names, (name) => name ?? "") })) && closeAll(), "go");

function questions(form) {
  // There is always one empty seat to type into.
  const taken = form.names.reduce((last, name, seat) => (name ? seat + 1 : last), 0);
  const seats = Array.from({ length: Math.min(MAX_PLAYERS, Math.max(2, taken + 1)) }, (_, seat) => seat);
  const onenter = (box) => {
    const next = box.value && box.closest("div").nextSibling?.querySelector("input");
    next ? next.focus() : box.blur();
  };
  const ontype = () => (form.touched = true);
  const { penalties } = edition(form.edition);
  return [
    h("h4", "Which of these cards is in your box?"),
    decks(form),
    penalties.some(({ everyone }) => everyone) && [
      h("h4", "Who presses for All Hit?"),
      choice("all-hit", "All Hit", [[false, "Everyone"], [true, "All but its player"]], form.all_hit_spares_player,
        (all_hit_spares_player) => set(form, { all_hit_spares_player, touched: true })),
    ],
    h("h4", "Who's playing?"),
    h("p", "Go round the table to the left. The last one deals."),
    h("div.names", seats.map((seat) => h("div",
      h("label.row", avatar(seat, initial(form.names[seat]?.trim() || "+")),
        field("name", form.names, seat, { ...nameBox(form.names[seat]),
          enterkeyhint: "next", placeholder: `Player ${seat + 1}`, "aria-label": `Player ${seat + 1}`, onenter, ontype })),
      nameLimit(form.names[seat])))),
  ];
}

// Few people know their deck's year, so each deck shows a card that no other has.
function decks(form) {
  const { editions } = page.state;
  const decksWith = ({ name }) => editions.filter(({ faces }) => faces.some((face) => face.name === name)).length;
  const deck = ({ name, title = name, faces }) => {
    const own = faces.find((face) => decksWith(face) === 1);
    const card = h("span", { class: own ? cardStyle(own.name) : "card none" }, own ? cardFace(own) : h("small", "None of these"));
    return button("edition", [card, " ", h("span", title)], () => set(form, { edition: name, touched: true }), "deck",
      { "aria-pressed": `${name === form.edition}` });
  };
  const chosen = edition(form.edition);
  const special = chosen.faces.filter((face) => decksWith(face) < editions.length).map(({ title }) => title);
  return [
    h("div.decks", { role: "group", "aria-label": "Edition" }, editions.map(deck)),
    h("p.two-lines.note", chosen.note ?? `With ${special.join(", ")}.`),
  ];
}
