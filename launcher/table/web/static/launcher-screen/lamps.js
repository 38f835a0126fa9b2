// Live lamps for the button, the lid and the beam. While a phone shows them, the table claims the button.

import { button } from "../controls.js";
import { h } from "../dom.js";
import { open, page } from "../page.js";
import { borrower } from "./borrow.js";

// Each input's name, its words when unlit and lit, and how to try it.
const LAMPS = {
  button: ["Button", "up", "down", "Press it."],
  lid: ["Lid", "closed", "open", "Open and close it."],
  beam: ["Beam", "clear", "blocked", "Hold a card in the slot."],
};

const loan = borrower("lamps", () => page.sheets.some(({ view }) => view === lamps));

export const openLamps = async () => (await loan.begin()) && open(lamps);

export const lampsInstruction = ({ launcher_screen }) => launcher_screen.lamps &&
  ["trouble", "The lamps are on", "The button throws nothing. Fingers out before you end them.", button("end-lamps", "End the lamps", loan.end, "ghost")];

function lamps(_, { launcher, launcher_screen: { lamps: live, settings } }) {
  const holding = Boolean(page.connected && live?.button);
  const fitted = { button: true, lid: settings?.has_lid ?? true, beam: launcher.counted };
  return {
    title: "Lamps",
    body: [
      h("p.danger", "Switch the motor off before you reach in."),
      h("ul.lamps", Object.keys(LAMPS).map((name) => lamp(name, holding && live[name], fitted[name]))),
      h("p.two-lines", { role: "status" }, holding ? "While this is on the screen, the button throws nothing."
        : h("strong", live ? "Not connected yet: the button may still throw cards." : "The lamps are off: the button throws cards.")),
    ],
    foot: !live && button("lamps-on", "Switch the lamps on", loan.begin, "go"),
  };
}
lamps.onleave = loan.letGo;

function lamp(name, now, fitted) {
  const [title, unlit, lit, hint] = LAMPS[name];
  const reading = !fitted ? "not fitted" : !now ? "…" : now.lit ? lit : unlit;
  return h("li", { "data-lamp": name, class: fitted && now?.lit && "lit" },
    h("i"),
    h("p", h("strong", `${title}: ${reading}`), fitted && (now?.works ? "✓ It works." : hint)));
}
