// Puts the page together, each time the table or this phone changes something.

import { betweenRounds, won } from "./between.js";
import { button, toastView } from "./controls.js";
import { count } from "./count.js";
import { draw, h, part } from "./dom.js";
import { keepDrafts, restoreDrafts } from "./drafts.js";
import { header } from "./header.js";
import { instruction } from "./instruction.js";
import { connect, tap } from "./link.js";
import { back, page } from "./page.js";
import { screenOf } from "./parts.js";
import { dealing, playing } from "./playing.js";
import { firstMatch } from "./setup.js";
import { watchingButtons } from "./slips.js";
import { playCues } from "./sound.js";
import { drawStage } from "./stage.js";

let shownScreen;

page.redraw = (news = false) => watchingButtons(news, drawPage);

function drawPage() {
  const now = instruction();
  document.body.classList.toggle("lost", !page.connected);
  document.body.classList.toggle("sending", page.pending > 0);
  draw(part("top"), header());
  drawStage(now);
  if (page.state) {
    drawScreen(page.state);
    drawSheet(now);
    playCues(page.state.cues);
    keepDrafts();
  }
  // An open dialog covers everything that is not inside it.
  const holder = part("sheet").open ? part("sheet") : document.body;
  if (part("toast").parentNode !== holder) holder.append(part("toast"));
  part("toast").className = page.toasts.length ? (page.toasts[0].calm ? "news" : "refusal") : "";
  draw(part("toast"), toastView());
}

// Each screen gives its `body`, and the big buttons for the `dock`.
function screenFor(match) {
  if (!match) return firstMatch;
  if (match.winner !== null) return won;
  if (match.counting) return count;
  return { shuffle: betweenRounds, deal: dealing, play: playing }[match.stage];
}

function drawScreen({ match, launcher, warning }) {
  const view = screenFor(match);
  const screen = `${view.name} ${screenOf(match)} ${match?.tally?.winner === null}`;
  const { body, dock } = view(match);
  draw(part("main"), warning && h("p.warn", { role: "alert" }, warning), h("div.screen", { key: screen }, body));
  draw(part("dock"), dock);
  draw(part("simulator"), launcher.simulated && button("sim-press", [h("b", "Press"), h("small", "simulated")],
    () => tap("sim", { action: "press" }), "press",
    { "aria-label": "Press", title: "Keep it down for a hold", onhold: () => tap("sim", { action: "hold" }) }));
  if (screen !== shownScreen) part("main").parentNode.scrollTo(0, 0);
  shownScreen = screen;
}

function drawSheet(now) {
  const dialog = part("sheet");
  let sheet, shown;
  while ((sheet = page.sheets.at(-1)) && !(shown = sheet.view(sheet, page.state))) page.sheets.pop();
  if (!sheet) {
    dialog.close();
    return draw(part("sheet-body"));
  }
  draw(part("sheet-body"), h("div.sheet", { key: sheet.view.name },
    now.urgent && h("p.strip", { class: now.mood }, now.headline),
    h("header", h("h3", { id: "sheet-title" }, shown.title), button("close", page.sheets.length > 1 ? "Back" : "Close", back)),
    h("div.stack", shown.body),
    shown.foot && h("div.row.foot", shown.foot)));
  if (!dialog.open) {
    dialog.showModal();
    part("sheet-body").focus(); // and not a box, which would bring up the keyboard
  }
}

// Escape, and Back on Android.
part("sheet").addEventListener("close", ({ target }) => target.open || (page.sheets.length && back()));
part("sheet").addEventListener("click", ({ target, currentTarget }) => target === currentTarget && back());
restoreDrafts();
page.redraw();
connect();
