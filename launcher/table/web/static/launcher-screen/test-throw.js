// The test throw. The page only asks for it: the cards wait for a press of the real button.

import { button } from "../controls.js";
import { h } from "../dom.js";
import { tap } from "../link.js";
import { open, page } from "../page.js";
import { some } from "../parts.js";
import { borrower } from "./borrow.js";

const AIM = "Aim along the table, never at a face.";

const loan = borrower("test-throw", () => page.sheets.some(({ view }) => view === testThrow));
const cancelButton = (style) => button("cancel-test-throw", "Cancel the test", loan.end, style);

export const beginTestThrow = async () => (await loan.begin()) && open(testThrow);

export function testThrowInstruction({ launcher_screen: { test_throw } }) {
  return test_throw.asked ? ["press", `Test throw: press for ${test_throw.wanted}`, AIM, cancelButton("ghost")] : null;
}

function testThrow(_, { launcher, nobodys, launcher_screen: { test_throw: { asked, armed, wanted, outcome } } }) {
  const [headline, detail] = outcome ? inWords(outcome, wanted)
    : armed ? [`Press the button for ${some(wanted, "card")}`, AIM]
    : [asked ? "One moment…" : "No test is waiting", AIM];
  return {
    title: "Test throw",
    body: [
      h("div.verdict", { role: "status" }, h("h4", headline), h("p", detail)),
      outcome && nobodys?.of_the_test > 0 && button("test-put-back", `I put ${some(nobodys.of_the_test, "card")} back`,
        () => tap("put_back", { count: nobodys.count, only_the_test: true })),
    ],
    foot: [
      asked ? cancelButton() : button("test-again", "Test again", loan.begin, "go"),
      launcher.simulated && button("test-press", "Press (simulated)", () => tap("sim", { action: "press" })),
    ],
  };
}
testThrow.onleave = loan.letGo;

function inWords({ cards, fault, check }, wanted) {
  const count = check ? `About ${some(cards, "card")} came out` : cards ? `${some(cards, "card")} came out` : "No cards came out";
  if (fault) return [count, fault];
  if (check) return [count, `${check} There should be ${wanted}.`];
  return [count, cards === wanted ? "That is right. Put them back in the launcher." : `There should be ${wanted}. Try a few more times: it learns when to stop.`];
}
