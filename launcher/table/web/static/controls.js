// Every control is made here. Its first argument names it, and the tests work each name.

import { h } from "./dom.js";
import { dropToasts, page } from "./page.js";
import { letters } from "./parts.js";

const HOLD_MS = 800;
const hold = { timer: null, done: false }; // outside the button, which may be redrawn under the finger

function holdable(onhold) {
  const letGo = () => clearTimeout(hold.timer);
  const onpointerdown = () => {
    letGo();
    hold.done = false;
    hold.timer = setTimeout(() => ((hold.done = true), onhold()), HOLD_MS);
  };
  return { onpointerdown, onpointerup: letGo, onpointerleave: letGo, oncontextmenu: (event) => event.preventDefault() };
}

// A button that sends a tap looks busy until the table has answered. If its words alone do not say
// what it is aimed at, or change while its meaning does not, give it an `aim` among its props (see slips.js).
// A "go" button finishes something, so it takes no second tap while it is busy.
// With `onhold`, a finger that stays on it does that instead.
export function button(control, label, action, style = "", { aim, onhold, ...props } = {}) {
  if (onhold) Object.assign(props, holdable(onhold));
  const onclick = async ({ currentTarget, detail }) => {
    if (onhold && detail && hold.done) return; // a keyboard has no detail
    if (style === "go" && currentTarget.hasAttribute("aria-busy")) return;
    currentTarget.setAttribute("aria-busy", "true");
    try {
      await action();
    } finally {
      currentTarget.removeAttribute("aria-busy");
    }
  };
  return h("button", { type: "button", key: control, "data-control": control, "data-aim": aim, class: style, onclick, ...props },
    label);
}

// A box to type in, which keeps its text in `object[key]`. In a sheet the text outlasts Back, unless it is `secret`.
export function field(control, object, key, { onenter, ontype, secret = false, value = "", ...props }) {
  const oninput = ({ target }) => {
    ontype?.();
    if (!secret && page.sheets.includes(object)) object.kept = [...new Set([...object.kept ?? [], key])];
    object[key] = target.value;
    dropToasts(({ offer }) => !offer); // the person is putting right what was refused
  };
  const onkeydown = (event) => {
    if (event.key !== "Enter" || event.isComposing) return;
    event.preventDefault();
    onenter?.(event.target);
  };
  return h("input", { "data-control": control, value: object[key] ?? value, autocomplete: "off", oninput, onkeydown, ...props });
}

// A name's box takes all that is typed, and says so when that is more than the table will take.
const isTooLong = (name) => letters(name?.trim() ?? "").length > page.state.max_name;
export const nameBox = (name) => ({ dir: "auto", autocapitalize: "words", enterkeyhint: "done", "aria-invalid": `${isTooLong(name)}` });
export const nameLimit = (name) => isTooLong(name) &&
  h("p.wrong", { role: "alert" }, `Too long: keep each name to ${page.state.max_name} letters.`);

export const NUMBER = { inputmode: "numeric", maxlength: 4, enterkeyhint: "done" };

// The whole number that was typed, or null if the text is anything else.
export function typedNumber(text) {
  const digits = text.normalize("NFKC").trim();
  return /^\d*$/.test(digits) ? Number(digits) : null;
}

// A row of buttons of which one is chosen. `options` is a list of [value, label].
export const choice = (control, label, options, chosen, choose) =>
  h("div.choice", { role: "group", "aria-label": label }, options.map(([value, text]) =>
    button(control, text, () => choose(value), "", { "aria-pressed": `${value === chosen}` })));

export const stepper = (value, most, change, middle) => h("span.stepper",
  button("fewer", "−", () => change(value - 1), "", { "aria-label": "Fewer", disabled: value <= 1 }),
  middle,
  button("more", "+", () => change(value + 1), "", { "aria-label": "More", disabled: value >= most }));

export function toastView() {
  const [shown] = page.toasts;
  const insist = () => (dropToasts((one) => one === shown), shown.offer[1]());
  return shown && [h("p", shown.text), shown.offer && button("another", shown.offer[0], insist, "", { aim: shown.text })];
}
