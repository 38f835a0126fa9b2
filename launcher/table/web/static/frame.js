// Puts the page together: the top bar, the instruction, the screen, and over them a sheet and a toast.

import { keepHistoryInStep } from "./back-button.js";
import { newcomerNotice } from "./code.js";
import { button, toastView } from "./controls.js";
import { draw, h, part } from "./dom.js";
import { keepDrafts } from "./drafts.js";
import { header } from "./header.js";
import { instruction } from "./instruction.js";
import { tap } from "./link.js";
import { back, page, putAway } from "./page.js";
import { screenOf } from "./parts.js";
import { screenFor } from "./screens.js";
import { playCues } from "./sound.js";
import { drawStage } from "./stage.js";

export function drawPage() {
  const view = page.state && screenFor(page.state.match);
  const screen = view?.(page.state.match);
  const said = instruction();
  const now = said.urgent ? said : { ...said, ...screen?.says };
  document.body.classList.toggle("lost", !page.connected);
  document.body.classList.toggle("sending", page.pending > 0);
  draw(part("top"), header());
  drawStage(now);
  if (screen) {
    drawScreen(view, screen, page.state);
    drawSheet(now);
    playCues(page.state.cues);
    keepDrafts();
    keepHistoryInStep((screen.depth ?? 0) + page.sheets.length, page.sheets.length ? back : screen.back);
  }
  drawToast();
}

let shownScreen;

function drawScreen(view, { body, dock, depth }, { match, launcher, warning }) {
  const key = `${view.name} ${screenOf(match)} ${depth}`;
  draw(part("main"), newcomerNotice(), warning && h("p.warn", { role: "alert" }, warning), h("div.screen", { key }, body));
  draw(part("dock"), dock);
  draw(part("simulator"), launcher.simulated && button("sim-press", [h("b", "Press"), h("small", "simulated")],
    () => tap("sim", { action: "press" }), "press",
    { "aria-label": "Press", title: "Keep it down for a hold", onhold: () => tap("sim", { action: "hold" }) }));
  if (key !== shownScreen) part("main").parentNode.scrollTo(0, 0);
  shownScreen = key;
}

function drawSheet(now) {
  const dialog = part("sheet");
  let sheet, shown;
  while ((sheet = page.sheets.at(-1)) && !(shown = sheet.view(sheet, page.state))) putAway();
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

function drawToast() {
  // An open dialog covers everything that is not inside it.
  const holder = part("sheet").open ? part("sheet") : document.body;
  if (part("toast").parentNode !== holder) holder.append(part("toast"));
  part("toast").className = page.toasts.length ? (page.toasts[0].calm ? "news" : "refusal") : "";
  draw(part("toast"), toastView());
}

// Escape, and Back on Android.
part("sheet").addEventListener("close", ({ target }) => target.open || (page.sheets.length && back()));
part("sheet").addEventListener("click", ({ target, currentTarget }) => target === currentTarget && back());
