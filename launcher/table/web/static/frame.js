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
  const focused = document.activeElement ?? document.body;
  const view = page.state && screenFor(page.state.match);
  const screen = view?.(page.state.match);
  const said = instruction();
  const now = said.urgent ? said : { ...said, ...screen?.says };
  document.body.classList.toggle("lost", !page.connected);
  document.body.classList.toggle("sending", page.pending > 0);
  draw(part("top"), header());
  if (screen) {
    drawScreen(view, screen, page.state);
    drawSheet();
    playCues(page.state.cues);
    keepDrafts();
    keepHistoryInStep((screen.depth ?? 0) + page.sheets.length, page.sheets.length ? back : screen.back);
  }
  drawStage(now);
  drawToast();
  // A button that has done its job may be gone. A keyboard or a screen reader then goes on from the new screen.
  if (!focused.isConnected && document.activeElement === document.body) {
    part(part("sheet").open ? "sheet-title" : "main").focus({ preventScroll: true });
  }
}

let shownScreen;

function drawScreen(view, { body, dock, depth }, { match, launcher, warning }) {
  const key = `${view.name} ${screenOf(match)} ${depth}`;
  draw(part("main"), newcomerNotice(), warning && h("p.warn", { role: "alert" }, warning), h("div.screen", { key }, body));
  draw(part("dock"), dock);
  draw(part("simulator"), launcher.simulated && button("sim-press", [h("b", "Press"), " ", h("small", "simulated")],
    () => tap("sim", { action: "press" }), "press",
    { title: "Keep it down for a hold", onhold: () => tap("sim", { action: "hold" }) }));
  if (key !== shownScreen) [part("main").parentNode, window].forEach((scrolled) => scrolled.scrollTo(0, 0));
  shownScreen = key;
}

let shownSheet;

function drawSheet() {
  const dialog = part("sheet");
  let sheet, shown;
  while ((sheet = page.sheets.at(-1)) && !(shown = sheet.view(sheet, page.state))) putAway();
  draw(part("sheet-body"), sheet && h("div.sheet", { key: sheet.view.name },
    h("header", h("h3", { id: "sheet-title", tabindex: -1 }, shown.title), button("close", page.sheets.length > 1 ? "Back" : "Close", back)),
    h("div.stack", { tabindex: 0, role: "group", "aria-labelledby": "sheet-title" }, shown.body), // so that keys can scroll it
    shown.foot && h("div.row.foot", shown.foot)));
  if (!sheet) dialog.close();
  else if (!dialog.open || sheet !== shownSheet) {
    if (!dialog.open) dialog.showModal();
    part("sheet-title").focus(); // and not a box, which would bring up the keyboard
  }
  shownSheet = sheet;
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
