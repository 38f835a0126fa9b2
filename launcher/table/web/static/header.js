// The top bar: Undo and Redo, which say what they will do, and the menu.

import { button } from "./controls.js";
import { h } from "./dom.js";
import { launcherButton } from "./launcher-screen/screen.js";
import { tap } from "./link.js";
import { menu } from "./menu.js";
import { open, page } from "./page.js";

const words = (verb, step) => [h("b", verb), " ", step && h("small", step.label)];
const props = (verb, step) => ({ aim: step?.step, disabled: !step, "aria-label": step ? `${verb}: ${step.label}` : verb });

export function header() {
  const { undo, redo } = page.state ?? {};
  return [
    undo || redo ? [
      h("h1.spoken", "Card table"),
      button("undo", words("↶ Undo", undo), () => tap("undo_step", { step: undo.step }), "ghost history", props("Undo", undo)),
      button("redo", words("↷ Redo", redo), () => tap("redo_step", { step: redo.step }), "ghost history", props("Redo", redo)),
    ] : h("h1", "Card table"),
    page.state && launcherButton(),
    page.state && button("menu", "Menu", () => open(menu), "ghost"),
  ];
}
