// Which Wi-Fi the launcher is on, and putting it on another.

import { button, field } from "../controls.js";
import { h } from "../dom.js";
import { tableClock } from "../link.js";
import { close, open, page, set, toast } from "../page.js";
import { isolated } from "../parts.js";
import { request, send } from "./request.js";

const LOOK_MS = 2000;
const CHANGE_SECONDS = 400; // the longest that a change and the way back take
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

const link = (href) => h("a", { href, target: "_blank" }, new URL(href).host); // if it fails, this screen is still there

const whatNext = ({ change, hotspot, state, current, links: [byName, byNumber] }) => [
  h("p", `The launcher is trying ${quoted(change.name)}. Give it a minute.`),
  h("p", h("strong", "Next: "), `put this phone on ${quoted(change.name)}, and open `, link(byName), " within five minutes.",
    byNumber && [" No luck? Open ", link(byNumber), "."]),
  h("p", h("strong", "If that fails: "), "the launcher goes back to ",
    state === "connected" && current !== null ? quoted(current) : hotspot ? quoted(hotspot) : "how it was",
    ", after five minutes at most. Put this phone on that again, and this screen says why."),
];

// A phone's keyboard adds spaces and capitals, and curls quotes.
const bare = (name) => name.toLowerCase().normalize("NFKD").replace(/[^\p{L}\p{N}]/gu, "");
const nearlyNamed = (typed, names) => bare(typed) && !names.includes(typed) && names.find((name) => bare(name) === bare(typed));

function login(sheet) {
  const { list, picked, name, security } = sheet;
  const known = picked && list.now.known.includes(name);
  const meant = !picked && nearlyNamed(name ?? "", [...list.now.in_sight.map((network) => network.name), ...list.now.known]);
  const join = () => ask("join", sheet, { password: sheet.password || (known ? null : "") });
  return {
    title: picked ? isolated(name) : "Another Wi-Fi",
    body: h("div.stack",
      !picked && h("label.row", h("span", "Name"), field("wifi-name", sheet, "name", AS_TYPED)),
      meant && button("meant-wifi", `Did you mean ${quoted(meant)}?`, () => set(sheet, { name: meant })),
      security !== "open" && h("label.row", h("span", "Password"),
        field("wifi-password", sheet, "password", { secret: true, onenter: () => page.pending || join(), enterkeyhint: "go", ...AS_TYPED })),
      /^\s|\s$/.test(sheet.password ?? "") && h("p.note", { role: "status" }, "The password begins or ends with a space."),
      known && security !== "open" && h("p.note", "Leave it empty to use the password that the launcher has."),
      h("p", "Every phone loses this page until it is on the same Wi-Fi. The button and the match carry on."),
      h("p", "A guest or hotel network often keeps phones from reaching the launcher.")),
    foot: [
      picked && list.now.ours.includes(name) && button("forget-wifi", "Forget it", () => open(forget, { list, name, login: sheet }, name)),
      button("join-wifi", "Join", join, "go"),
    ],
  };
}

function forget(sheet) {
  const { name, list: { now } } = sheet;
  const really = async () => (await ask("forget", sheet)) && close(sheet.login);
  return {
    title: "Forget this Wi-Fi?",
    body: [
      h("p", `To use ${quoted(name)} again, you will need its password.`),
      name === now.current && now.hotspot && h("p.warn", "The launcher is on it, so every phone will lose this page. "
        + `Unless it finds another Wi-Fi that it knows, it makes ${quoted(now.hotspot)} after a minute. Join that with the printed sheet.`),
    ],
    foot: [button("keep-wifi", "Keep it", () => close(sheet)), button("really-forget-wifi", "Forget", really, "go")],
  };
}

// For the phones that did not ask for the change, too.
export function wifiInstruction({ launcher_screen: { wifi_changed_at } }) {
  return wifi_changed_at !== null && tableClock() - wifi_changed_at < CHANGE_SECONDS
    ? ["trouble", "The launcher is changing its Wi-Fi", "Put this phone on the new one, and scan the printed sheet. The match is kept."]
    : null;
}

async function ask(verb, sheet, fields) {
  const { list, name = "" } = sheet;
  const reply = await send("POST", `wifi/${verb}`, { name, ...fields });
  if (!reply) return false;
  await show(list, reply);
  if (verb === "forget") toast(`The launcher forgets ${quoted(name)}.`, { calm: true });
  close(sheet);
  return true;
}
