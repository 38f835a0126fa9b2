// Live lamps for the button, the lid and the beam. While a phone shows them, the table claims the button.

import { h } from "../dom.js";
import { open, page } from "../page.js";

const RENEW_MS = 2000;
// Each input's name, its words when unlit and lit, and how to try it.
const LAMPS = {
  button: ["Button", "up", "down", "Press it."],
  lid: ["Lid", "closed", "open", "Open and close it."],
  beam: ["Beam", "clear", "blocked", "Hold a card in the slot."],
};

const phone = Math.random().toString(36).slice(2);
let line, renewing;

export function openLamps() {
  open(lamps);
  renewing ??= setInterval(renew, RENEW_MS);
  renew();
}

// A phone that goes dark falls silent and leaves the line open, so the claim outlasts it for a while.
function renew() {
  if (!page.sheets.some(({ view }) => view === lamps)) {
    clearInterval(renewing);
    hangUp(line);
    line = renewing = null;
  } else if (document.hidden || !page.connected) {
    return;
  } else if (line?.readyState === WebSocket.OPEN) {
    line.send("showing");
  } else if (line?.readyState !== WebSocket.CONNECTING) {
    line = new WebSocket(`${location.origin.replace("http", "ws")}/launcher/lamps?phone=${phone}`);
  }
}

// Only a line that has opened can say that it was closed on purpose.
function hangUp(old) {
  if (old?.readyState === WebSocket.CONNECTING) old.onopen = () => old.close(1000);
  else old?.close(1000);
}

export const lampsInstruction = ({ launcher_screen }) => launcher_screen.lamps &&
  ["trouble", "The lamps are on", "The button throws nothing until they are closed."];

function lamps(_, { launcher, launcher_screen: { lamps: live, settings } }) {
  const holding = Boolean(page.connected && live?.button);
  const fitted = { button: true, lid: settings?.has_lid ?? true, beam: launcher.counted };
  return {
    title: "Lamps",
    body: [
      h("p.danger", "Switch the motor off before you reach in."),
      h("ul.lamps", Object.keys(LAMPS).map((name) => lamp(name, holding && live[name], fitted[name]))),
      h("p.two-lines", { role: "status" }, holding ? "While this is on the screen, the button throws nothing."
        : h("strong", "Not connected yet: the button may still throw cards.")),
    ],
  };
}
lamps.onleave = renew;

function lamp(name, now, fitted) {
  const [title, unlit, lit, hint] = LAMPS[name];
  const reading = !fitted ? "not fitted" : !now ? "…" : now.lit ? lit : unlit;
  return h("li", { "data-lamp": name, class: fitted && now?.lit && "lit" },
    h("i"),
    h("p", h("strong", `${title}: ${reading}`), fitted && (now?.works ? "✓ It works." : hint)));
}
