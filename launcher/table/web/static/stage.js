// The panel that is always in view: the launcher, its flying cards, and the instruction.

import { cureSteps } from "./cure.js";
import { draw, h, part } from "./dom.js";
import { page } from "./page.js";
import { some } from "./parts.js";

const ON_SHOW_MS = 20000;
const RETELL_MS = 200; // for a screen reader to find the page again

export function drawStage(now) {
  const { mood, headline, detail, steps, scene, buttons } = now;
  const { launcher, flight, match } = page.state ?? {};
  const remaining = launcher?.remaining ?? null;
  const stage = part("stage");
  stage.className = mood;
  stage.classList.toggle("unknown", remaining === null);
  // During a round the panel keeps its height, so that nothing below it moves under a finger.
  stage.classList.toggle("steady", Boolean(match) && match.stage !== "shuffle" && !match.counting);
  stage.style.setProperty("--level", remaining === null ? 0.5 : Math.min(1, remaining / page.state.deck_size));
  stage.classList.toggle("own-scene", Boolean(scene));
  if (scene) draw(part("flight"), scene);
  else if (flight) drawFlight(flight);
  stage.classList.toggle("pictured", Boolean(steps?.length));
  draw(part("prompt"), h("h2", { key: retold, class: headline.length > 26 && "long" }, headline),
    steps?.length ? cureSteps(steps) : h("p", detail));
  draw(part("answers"), buttons);
  drawOverTheSheet(now);
}

let retold = 0; // a new headline element makes a screen reader say the instruction again
let lastHeard;

// An open sheet hides the panel from a screen reader too, so the sheet has a copy, on show if it is urgent.
function drawOverTheSheet({ urgent, mood, headline }) {
  const { open } = part("sheet");
  const words = part("prompt").textContent;
  draw(part("sheet-news"), open && h("p", { class: urgent ? `strip ${mood}` : "spoken" },
    headline, h("span.spoken", " ", words.slice(headline.length))));
  if (open && lastHeard) lastHeard.missed ||= words !== lastHeard.words;
  if (open) return;
  // A sheet often closes on the tap that changed the instruction, before its copy could be said.
  if (lastHeard?.missed) setTimeout(() => ((retold += 1), page.redraw()), RETELL_MS);
  lastHeard = { words };
}

let oldNews, fading;

// A launch stays on show for a while, but not one from before this page was opened.
function drawFlight(flight) {
  oldNews ??= flight.done ? flight.serial : 0;
  if (!flight.serial) oldNews = 0; // the table has restarted
  if (flight.done && fading?.serial !== flight.serial) {
    clearTimeout(fading?.timer);
    const fade = () => ((oldNews = flight.serial), page.redraw());
    fading = { serial: flight.serial, timer: setTimeout(fade, ON_SHOW_MS) };
  }
  const cards = Array.from({ length: Math.min(flight.cards, 14) }, (_, n) => h("i", { style: `--n: ${n}` }));
  draw(part("flight"), flight.serial === oldNews
    ? h("div.bubble", { "aria-hidden": "true" }, "Cards fly fast.\nNever aim at a face!")
    : [h("div.fan", { key: flight.serial }, cards), flight.done && h("p", { key: flight.serial }, verdict(flight))]);
}

function verdict({ cards, wanted, who, dealt }) {
  if (dealt || cards < wanted) return some(cards, "card");
  if (!cards) return who ? `Phew, ${who}!` : "Phew! Nothing.";
  return `${cards >= 6 ? "Ouch! " : ""}${who ? `${cards} for ${who}` : some(cards, "card")}`;
}
