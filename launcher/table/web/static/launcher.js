// Sheets about the launcher itself: its odds, its gauge, and the simulator.

import { NUMBER, button, choice, field, typedNumber } from "./controls.js";
import { h } from "./dom.js";
import { oddsChart } from "./launcher-screen/settings.js";
import { tap } from "./link.js";
import { closeAll, toast } from "./page.js";

const ODDS = {
  classic: "About one press in three fires, usually 3 to 8 cards.",
  gentle: "For small hands: never more than 4 cards.",
  wild: "Fires rarely, and hard.",
};

const tapAndClose = async (name, fields) => (await tap(name, fields)) && closeAll();

export const odds = (_, { launcher, launcher_screen }) => ({
  title: "The odds",
  body: launcher.odds ? [
    choice("choose-odds", "Odds", launcher.profiles.map((name) => [name, name]), launcher.odds, (odds) => tap("odds", { odds })),
    h("p.two-lines", ODDS[launcher.odds] ?? "This launcher has odds of its own."),
    oddsChart(launcher_screen.settings?.shares),
    h("p", "These odds are our own model of the toy. The launcher keeps your choice."),
  ] : h("p.warn", "The launcher is not answering. Check that it is on."),
});

export function hopper(sheet, { launcher }) {
  const setGauge = () => {
    const count = sheet.count?.trim() ? typedNumber(sheet.count) : null;
    return count === null ? toast("Type the number of cards in digits, like 60.") : tapAndClose("load", { count });
  };
  return {
    title: "Reloaded?",
    body: [
      h("label.row", h("span", "Cards in the hopper now"), field("hopper-count", sheet, "count", { ...NUMBER, onenter: setGauge })),
      h("p", "A guess is fine: it only sets the gauge."),
    ],
    foot: [
      launcher.trouble === "empty" && button("skip-count", "Skip the count", () => tapAndClose("seen_to", { trouble: "empty" })),
      button("set-gauge", "Set the gauge", setGauge, "go"),
    ],
  };
}

export const simulator = () => ({
  title: "The simulated launcher",
  body: [
    button("sim-reload", "Reload and unjam", () => tapAndClose("sim", { action: "reload" })),
    button("sim-hold", "Hold the button", () => tapAndClose("sim", { action: "hold" })),
    button("sim-jam", "Jam it", () => tapAndClose("sim", { action: "jam" })),
    button("sim-open", "Open the lid", () => tapAndClose("sim", { action: "open" })),
    button("sim-close", "Close the lid", () => tapAndClose("sim", { action: "close" })),
  ],
});
