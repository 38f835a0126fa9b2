// The settings that the launcher keeps: its volume, its button's mode and its speed. And the chart of its odds.

import { button, choice } from "../controls.js";
import { h } from "../dom.js";
import { some } from "../parts.js";
import { send } from "./request.js";
import { noSpeaker } from "./speaker.js";
import { beginTestThrow } from "./test-throw.js";

const VOLUMES = [0, 20, 40, 60, 80, 100];
export const MODES = {
  plain: { name: "plain", does: "A press throws at once, or throws nothing." },
  game: { name: "game", does: "A press winds up first. Hold the button for two seconds on a fresh deck, and it deals you a hand." },
};

export const volumeInWords = (level = null) => (level === null ? null : level ? `${level}%` : "silent");

const save = (change) => send("POST", "set", change);

// `body` is drawn only once the launcher has told its settings.
function setting(title, { settings }, body) {
  if (!settings) return { title, body: h("p.warn", "The launcher is not answering. Check that it is on.") };
  return { title, body: body(settings) };
}

export const volume = (_, state) => setting("Volume", state.launcher_screen, (now) => [
  h("div.levels", choice("volume", "Volume", VOLUMES.map((level) => [level, level ? `${level}` : "Off"]), now.volume, (volume) => save({ volume }))),
  h("p", noSpeaker(state.launcher_screen) ? `${noSpeaker(state.launcher_screen)}.` : `The speaker is ${now.volume ? `at ${now.volume}%` : "silent"}.`),
  h("p", "Off silences the beeper too. Each phone has its own volume."),
]);

export const mode = (_, state) => setting("The button", state.launcher_screen, (now) => [
  choice("mode", "Mode", Object.entries(MODES).map(([value, { name }]) => [value, name]), now.mode, (mode) => save({ mode })),
  Object.values(MODES).map(({ name, does }) => h("p", h("strong", `${name}: `), does)),
  h("p", now.has_lid ? "In game mode, hold it with the lid open to change the odds." : "With no lid switch, the button can't change the odds."),
]);

export const speed = (_, state) => setting("Speed", state.launcher_screen, (now) => [
  h("div.levels", choice("speed", "Speed", now.speeds.map((percent) => [percent, `${percent}%`]), now.speed_percent,
    (speed_percent) => save({ speed_percent }))),
  h("p", `The motor is at ${now.speed_percent}%.`, !now.speeds.includes(100) && " Whoever built it has ruled out full speed."),
  h("p", h("strong", "Slower is gentler, and costs batteries. "),
    "At 70% the cards come about half as fast, and each takes about three times the charge. Tired batteries may stall."),
  !state.launcher.counted && h("p.warn", "It has no card sensor, so at another speed it may throw too few or too many."),
  button("try-speed", "Test throw", beginTestThrow),
]);

// `shares[n]` is the share of presses that throw n cards. Blanks would dwarf the bars, so they get words.
export function oddsChart(shares) {
  if (!shares) return null;
  const percent = (share) => `${Math.round(share * 100)}%`;
  const firing = [...shares.entries()].filter(([cards, share]) => cards && share);
  const tallest = Math.max(...firing.map(([, share]) => share));
  const most = Math.max(...firing.map(([cards]) => cards));
  const labelEvery = Math.ceil(most / 15);
  const inWords = firing.map(([cards, share]) => `${some(cards, "card")}: ${percent(share)}`).join(", ");
  return h("figure.chart",
    h("figcaption", h("strong", `${percent(shares[0])} of presses throw nothing.`), " The rest throw this many cards:"),
    h("div.bars", { role: "img", "aria-label": inWords }, Array.from({ length: most }, (_, n) => n + 1).map((cards) =>
      h("div", h("i", { style: `--share: ${shares[cards] / tallest}` }), h("small", cards % labelEvery ? "" : cards)))));
}
