// The Launcher screen: its button on the main screen, the launcher's health, and the way to everything else.

import { button } from "../controls.js";
import { cureSteps } from "../cure.js";
import { h } from "../dom.js";
import { joinInstruction } from "../join.js";
import { odds } from "../launcher.js";
import { open, page } from "../page.js";
import { some } from "../parts.js";
import { openBackup } from "./backup.js";
import { lampsInstruction, openLamps } from "./lamps.js";
import { openReport } from "./report.js";
import { MODES, mode, speed, volume, volumeInWords } from "./settings.js";
import { openSounds } from "./sounds.js";
import { noSpeaker } from "./speaker.js";
import { openSwitchOff, switchOffInstruction } from "./switch-off.js";
import { beginTestThrow, testThrowInstruction } from "./test-throw.js";
import { openWifi, wifiInstruction } from "./wifi.js";

const REMEDIES = {
  lamps: ["Lamps", openLamps],
  test_throw: ["Test throw", beginTestThrow],
  speed: ["Speed", () => open(speed)],
  report: ["Report", openReport],
  switch_off: ["Switch off", openSwitchOff],
};
// The ways to the screen's parts. `note` is a few words under the title, made from the state.
const DOORS = [
  { id: "volume", title: "Volume", action: () => open(volume), note: ({ launcher_screen: { settings } }) => volumeInWords(settings?.volume) },
  { id: "odds", title: "The odds", action: () => open(odds), note: ({ launcher }) => launcher.odds },
  { id: "mode", title: "The button", action: () => open(mode), note: ({ launcher_screen: { settings } }) => MODES[settings?.mode]?.name },
  { id: "speed", title: "Speed", action: () => open(speed), note: ({ launcher_screen: { settings } }) => settings?.speed_percent && `${settings.speed_percent}%` },
  { id: "test-throw", title: "Test throw", action: () => beginTestThrow(), note: () => "waits for a press" },
  { id: "lamps", title: "Lamps", action: () => openLamps(), note: () => "button, lid, beam" },
  { id: "sounds", title: "Our sounds", action: () => openSounds() },
  { id: "wifi", title: "Wi-Fi", action: () => openWifi() },
  { id: "backup", title: "Keep a copy", action: () => openBackup() },
  { id: "report", title: "Report", action: () => openReport() },
];
const SUPPLY = { good: "good", was_low: "good now", low: "too weak", unknown: "can't be measured here" };
const FLAT = 0.6; // the share of its best speed at which the gauge is drawn empty

export function launcherButton() {
  const { length } = page.state.launcher_screen.problems;
  const face = [h("i.gear"), h("span", "Launcher"), length > 0 && h("b.badge", length)];
  return button("launcher", face, () => open(launcherScreen), "ghost",
    { aim: "launcher", "aria-label": length ? `Launcher: ${some(length, "problem")}` : "Launcher" });
}

// What this screen has to tell every phone, ahead of the match: [mood, headline, detail, buttons].
export function launcherInstruction() {
  if (page.locked) return joinInstruction();
  if (!page.state) return null;
  return switchOffInstruction(page.state) ?? (page.connected ? lampsInstruction(page.state) ?? testThrowInstruction(page.state) : wifiInstruction(page.state));
}

function launcherScreen(_, { launcher, launcher_screen }) {
  const { problems, settings, voltage, version } = launcher_screen;
  return {
    title: "Launcher",
    body: [
      h("div.problems", problems.length ? problems.map(problem) : h("p.well", "✓ All is well")),
      h("div.gauges", settings ? batteries(settings.strength, launcher.counted) : h("p", "Batteries: unknown"),
        h("p", `Power supply: ${SUPPLY[voltage]}`),
        h("p", noSpeaker(launcher_screen) ? `${noSpeaker(launcher_screen)}, so sounds play on phones` : "Sounds play on the speaker")),
      h("div.menu.doors", DOORS.map(door)),
      h("p.note", `Version ${version}`),
    ],
    foot: button("open-switch-off", "Switch off", openSwitchOff),
  };
}

function door({ id, title, note, action }) {
  const face = note ? [h("span", title), h("small", note(page.state) ?? "unknown")] : title;
  return button(`open-${id}`, face, action, "", { aim: title });
}

function problem({ title, steps, remedy }) {
  const [label, action] = REMEDIES[remedy];
  return h("div.problem", { key: title },
    h("p", h("strong", title)),
    cureSteps(steps),
    button("remedy", label, action, "", { "aria-label": `${label}: ${title}` }));
}

// Nothing measures the batteries themselves, but the cards slow down as they run out.
function batteries(strength, counted) {
  if (strength === null) return h("p", `Batteries: ${counted ? "known after a few throws" : "unknown, with no card sensor"}`);
  const percent = Math.min(100, Math.round(strength * 100));
  return h("p.batteries",
    h("span", `Batteries: ${percent}% of its best speed`),
    h("meter", { min: FLAT, max: 1, low: 0.77, high: 0.85, optimum: 1, value: strength, "aria-label": "Batteries" }));
}
