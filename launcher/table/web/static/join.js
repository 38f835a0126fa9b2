// A phone that is not in yet asks to be let in, and says how. joining.py has the rules.

import { connect } from "./link.js";
import { closeAll, page } from "./page.js";

const ASK_EVERY_MS = 1000;
const GIVE_UP_MS = 5000;
const NOT_IN = "This phone is not in yet";
const ON_A_PHONE = "the code on a phone that is in: Menu, then Invite a phone.";
const PRESS = "open the lid and press the button three times";

let told = {}; // the table's last answer
let asking = false;

// [mood, headline, detail]. It begins to ask, too.
export function joinInstruction() {
  if (!asking) keepAsking();
  // The table takes a code that works out of the address.
  const old = new URLSearchParams(location.search).has("token") || page.state ? "The code has changed. " : "";
  const scan = old ? `Scan ${ON_A_PHONE}` : `Scan the printed code, or ${ON_A_PHONE}`;
  const { answer, presses_left } = told;
  if (answer === "in") return ["press", "You are in", "One moment…"];
  if (answer === "press" && presses_left < 3) return ["press", NOT_IN, `Press ${presses_left === 1 ? "once more" : "two more times"}.`];
  const how = {
    press: `To join, ${PRESS}, within five minutes of switching on. Or scan the table's code.`,
    crowded: "Another phone is asking too, so neither can join. Close this page on all phones but one, or scan the table's code.",
    too_late: `${scan} Or switch the launcher off and on. Then, within five minutes, ${PRESS}.`,
    not_answering: `Wait for the launcher to start, and then ${PRESS}. Or scan the table's code.`,
    code_only: scan,
  };
  return [answer === "press" ? "press" : "trouble", NOT_IN, old + (how[answer] ?? "Scan the table's code.")];
}

async function keepAsking() {
  asking = true;
  await null; // the page is being drawn
  closeAll();
  while (page.locked) {
    const before = told.answer;
    if (!document.hidden) await ask(); // a forgotten tab must not keep other phones out
    if (told.answer === "in" && before !== "in") connect(); // once: it may take longer than one round of this
    if (told.answer !== "again" || before === "again") await new Promise((done) => setTimeout(done, ASK_EVERY_MS));
  }
  history.replaceState(history.state, "", "/");
  [asking, told] = [false, {}];
}

async function ask() {
  const giveUp = new AbortController();
  setTimeout(() => giveUp.abort(), GIVE_UP_MS);
  try {
    told = await (await fetch("/join", { method: "POST", signal: giveUp.signal })).json();
  } catch {
    told = { answer: "not_answering" };
  }
  page.redraw();
}

addEventListener("pagehide", () => asking && fetch("/join", { method: "DELETE", keepalive: true }).catch(() => {}));
