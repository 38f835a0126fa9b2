// The menu.

import { invite } from "./code.js";
import { button } from "./controls.js";
import { h } from "./dom.js";
import { hopper, odds, simulator } from "./launcher.js";
import { tap } from "./link.js";
import { closeAll, open } from "./page.js";
import { openPastMatches } from "./past.js";
import { people } from "./people.js";
import { rules } from "./rules.js";
import { openNewMatch } from "./setup.js";
import { soundIsOn, switchSound } from "./sound.js";

export const menu = (_, { match, launcher }) => ({
  title: "Menu",
  body: [
    h("div.menu",
      button("sound", `♪ Sound: ${soundIsOn() ? "on" : "off"}`, switchSound, "", { "aria-pressed": `${soundIsOn()}` }),
      button("rules", "How to play", () => open(rules)),
      button("past", "Past matches", openPastMatches),
      button("invite", "Invite a phone", () => open(invite)),
      button("odds", "The odds", () => open(odds)),
      button("hopper", "We reloaded", () => open(hopper)),
      launcher.simulated && button("simulator", "The simulator", () => open(simulator)),
      match && [
        button("people", "Players", () => open(people)),
        button("redeal", "Deal again", async () => (await tap("redeal")) && closeAll(), "", { disabled: match.stage === "shuffle" }),
        button("new-match", "New match", openNewMatch),
      ]),
    h("p.warn", "Cards fly fast. Never aim the launcher at a face, or look into its slot."),
  ],
});
