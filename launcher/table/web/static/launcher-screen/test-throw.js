// The test throw. The page only asks for it: the cards wait for a press of the real button.

import { button } from "../controls.js";
import { h } from "../dom.js";
import { tap } from "../link.js";
import { open } from "../page.js";
import { some } from "../parts.js";
import { send } from "./request.js";

const AIM = "Aim along the table, never at a face.";

const begin = () => send("POST", "test-throw");
const cancel = () => send("DELETE", "test-throw");
const cancelButton = (style) => button("cancel-test-throw", "Cancel the test", cancel, style);

export const beginTestThrow = async () => (await begin()) && open(testThrow);

export function testThrowInstruction({ launcher_screen: { test_throw } }) {
  if (test_throw.stage !== "asked") return null;
  return ["press", `Test throw: press for ${test_throw.wanted}`, AIM, cancelButton("ghost")];
}

function testThrow(_, state) {
  const { test_throw } = state.launcher_screen;
  const [headline, detail] = test_throw.stage === "over" ? outcome(test_throw)
    : test_throw.stage === "none" ? ["No test is waiting", AIM]
    : test_throw.armed ? [`Press the button for ${some(test_throw.wanted, "card")}`, AIM]
    : ["One moment…", state.launcher.cure?.advice ?? AIM];
  return {
    title: "Test throw",
    body: h("div.verdict", { role: "status" }, h("h4", headline), h("p", detail)),
    foot: [
      test_throw.stage === "asked" ? cancelButton() : button("test-again", "Test again", begin, "go"),
      state.launcher.simulated && button("test-press", "Press (simulated)", () => tap("sim", { action: "press" })),
    ],
  };
}
testThrow.onleave = cancel;

function outcome({ cards, wanted, fault, uncertain, check }) {
  const count = uncertain ? `About ${some(cards, "card")} came out` : cards ? `${some(cards, "card")} came out` : "No cards came out";
  if (fault) return [count, fault];
  if (uncertain) return [count, `${check} There should be ${wanted}.`];
  return [count, cards === wanted ? "That is right. Put them back in the deck." : `There should be ${wanted}. Try a few more times: it learns when to stop.`];
}
