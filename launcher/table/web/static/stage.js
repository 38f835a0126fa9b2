// The panel that is always in view: the launcher, its flying cards, and the instruction.

import { draw, h, part } from "./dom.js";
import { page } from "./page.js";
import { some } from "./parts.js";

const ON_SHOW_MS = 20000;

export function drawStage({ mood, headline, detail, buttons }) {
  const { launcher, flight, match } = page.state ?? {};
  const remaining = launcher?.remaining ?? null;
  const stage = part("stage");
  stage.className = mood;
  stage.classList.toggle("unknown", remaining === null);
  // During a round the panel keeps its height, so that nothing below it moves under a finger.
  stage.classList.toggle("steady", Boolean(match) && match.stage !== "shuffle" && !match.counting);
  stage.style.setProperty("--level", Math.min(1, (remaining ?? 56) / 112));
  if (flight) drawFlight(flight);
  draw(part("prompt"), h("h2", { class: headline.length > 26 && "long" }, headline), h("p", detail));
  draw(part("answers"), buttons);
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
    ? h("div.bubble", "Cards fly fast.\nNever aim at a face!")
    : [h("div.fan", { key: flight.serial }, cards), flight.done && h("p", { key: flight.serial }, verdict(flight))]);
}

function verdict({ cards, wanted, who, dealt }) {
  if (dealt || cards < wanted) return some(cards, "card");
  if (!cards) return who ? `Phew, ${who}!` : "Phew! Nothing.";
  return `${cards >= 6 ? "Ouch! " : ""}${who ? `${cards} for ${who}` : some(cards, "card")}`;
}
