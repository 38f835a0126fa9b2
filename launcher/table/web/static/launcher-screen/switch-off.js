// Switching off, and when the plug can be pulled.

import { button } from "../controls.js";
import { h } from "../dom.js";
import { back, closeAll, open, page } from "../page.js";
import { some } from "../parts.js";
import { request, send } from "./request.js";

const SHUTDOWN_SECONDS = 30; // from losing the page, which is among the first things to stop
const MOTOR = "Switch the motor off too, to save its batteries.";

export async function openSwitchOff() {
  const { refusal } = await request("GET", "switch-off", null, 40000);
  if (page.sheets.length && page.sheets.at(-1).view !== switchOff) open(switchOff, { refusal });
}

function switchOff({ refusal }, { match, warning }) {
  if (refusal) return { title: "It can't switch off", body: h("p.warn", refusal) };
  return {
    title: "Switch off?",
    body: [
      h("p", "The launcher and this page stop, for every phone. ", match && !warning && "The match is kept."),
      h("p", "To start again, unplug it and plug it in."),
    ],
    foot: [
      button("stay-on", "Stay on", back),
      button("switch-off", "Yes, switch off", confirmed, "go"),
    ],
  };
}

const isOff = () => page.state.launcher_screen.switching_off;

// The shutdown may cut off the answer.
async function confirmed() {
  if ((await send("POST", "switch-off")) || isOff()) closeAll();
}

let lostAt = null, ticking;

export function switchOffInstruction() {
  if (!isOff() || page.connected) lostAt = null;
  if (!isOff()) return null;
  if (page.connected) return ["trouble", "Switching off: leave the plug in", MOTOR];
  lostAt ??= performance.now();
  const left = Math.ceil(SHUTDOWN_SECONDS - (performance.now() - lostAt) / 1000);
  if (left <= 0) return ["calm", "You can pull the plug now", MOTOR];
  clearTimeout(ticking);
  ticking = setTimeout(page.redraw, 1000);
  return ["trouble", "Leave the plug in for a little longer",
    [h("span", { "aria-hidden": "true" }, `${some(left, "more second")}. `), MOTOR]]; // or a screen reader says each one
}
