// Which Wi-Fi the launcher is on, and putting it on another.

import { button, field } from "../controls.js";
import { h } from "../dom.js";
import { close, open, page, set, toast } from "../page.js";
import { isolated } from "../parts.js";
import { request, send } from "./request.js";

const LOOK_MS = 2000;
const FAILURES = {
  wrong_password: "the password was wrong.",
  not_found: "it was not found. Check the name, and move closer to the router. Many Pis know only 2.4 GHz.",
  no_address: "the router gave the launcher no address. Restart the router.",
  no_visitor: "no phone opened the page there within five minutes. A guest or hotel network may not allow that. "
    + "If it is a home network, join it again: there will be a second link to try.",
  other: "the router did not let the launcher in. Move closer, and try again.",
};
const AS_TYPED = { autocapitalize: "none", autocorrect: "off", spellcheck: "false" };

const quoted = (name) => `“${isolated(name)}”`;

export function openWifi() {
  open(wifi);
  keepLooking(page.sheets.at(-1));
}

// The link to the launcher is often lost here, so the last answer stays on show.
async function keepLooking(sheet) {
  while (page.sheets.includes(sheet)) {
    await look(sheet);
    await new Promise((later) => setTimeout(later, LOOK_MS));
  }
}

async function look(sheet) {
  const { reply, refusal } = await request("GET", "wifi");
  await show(sheet, reply, refusal);
}

const show = async (sheet, reply, refusal) => set(sheet, { refusal, now: (await reply?.json().catch(() => null)) ?? sheet.now });

function wifi(sheet) {
  const { now, refusal } = sheet;
  if (!now) return { title: "Wi-Fi", body: refusal ? h("p.warn", refusal) : h("p", "Looking…") };
  if (now.change?.done === false) return { title: "Changing the Wi-Fi", body: whatNext(now) };
  const unseen = now.known.filter((name) => !now.in_sight.some((network) => network.name === name));
  return {
    title: "Wi-Fi",
    body: [
      now.change?.failure && h("p.warn", { role: "alert" }, `Could not join ${quoted(now.change.name)}: ${FAILURES[now.change.failure]}`),
      h("p", whereItIs(now)),
      now.state === "hotspot" && h("p.note", "It can't look around from there, so this list may be old."),
      h("div.menu.doors", [...now.in_sight, ...unseen.map((name) => ({ name }))].map((network) =>
        button("pick-wifi", [h("span", isolated(network.name)), h("small", about(network, now))],
          () => open(login, { list: sheet, ...network, picked: true }, network.name), "", { key: network.name, "aria-label": `${network.name}, ${about(network, now)}` }))),
    ],
    foot: button("type-wifi", "Type a name", () => open(login, { list: sheet }, "typed")),
  };
}

function whereItIs({ state, current, hotspot, wired }) {
  if (state === "hotspot") return `The launcher is on its own Wi-Fi, ${quoted(hotspot)}.`;
  if (state === "connected") return `The launcher is on ${current === null ? "a Wi-Fi" : quoted(current)}.`;
  return `${state === "no_radio" ? "The launcher's Wi-Fi is off." : "The launcher is on no Wi-Fi."}${wired ? " It has a cable." : ""}`;
}

function about({ name, strength }, { current, known }) {
  if (name === current) return "in use";
  const signal = strength === undefined ? "not in sight" : strength < 40 ? "weak" : "strong";
  return known.includes(name) ? `known, ${signal}` : signal;
}

const link = (href) => h("a", { href }, new URL(href).host);

const whatNext = ({ change, hotspot, state, current, links: [byName, byNumber] }) => [
  h("p", `The launcher is trying ${quoted(change.name)}. That can take a minute.`),
  h("p", h("strong", "Next: "), `put this phone on ${quoted(change.name)}, and open `, link(byName), " within five minutes.",
    byNumber && [" No luck? Open ", link(byNumber), "."]),
  h("p", h("strong", "If that fails: "), "the launcher goes back to ",
    state === "connected" && current !== null ? quoted(current) : hotspot ? quoted(hotspot) : "how it was", ". Look here again to see why."),
];

function login(sheet) {
  const { list, picked, name, security } = sheet;
  const known = picked && list.now.known.includes(name);
  const join = () => ask("join", sheet, { password: sheet.password || (known ? null : "") });
  return {
    title: picked ? isolated(name) : "Another Wi-Fi",
    body: h("div.stack",
      !picked && h("label.row", h("span", "Name"), field("wifi-name", sheet, "name", AS_TYPED)),
      security !== "open" && h("label.row", h("span", "Password"),
        field("wifi-password", sheet, "password", { secret: true, onenter: join, enterkeyhint: "go", ...AS_TYPED })),
      known && security !== "open" && h("p.note", "Leave it empty to use the password that the launcher has."),
      h("p", "Every phone loses this page until it is on the same Wi-Fi. The button and the match carry on."),
      h("p", "A guest or hotel network often keeps phones from reaching the launcher.")),
    foot: [
      picked && list.now.ours.includes(name) && button("forget-wifi", "Forget it", () => ask("forget", sheet)),
      button("join-wifi", "Join", join, "go"),
    ],
  };
}

async function ask(verb, sheet, fields) {
  const { list, name = "" } = sheet;
  const reply = await send("POST", `wifi/${verb}`, { name, ...fields });
  if (!reply) return;
  await show(list, reply);
  if (verb === "forget") toast(`The launcher forgets ${quoted(name)}.`, { calm: true });
  close(sheet);
}
