// The one rule for buttons: a finger that is already on its way must not work a button that its owner never saw.
// So a button waits when it has just changed its meaning or its place. One that was there all along never does.

import { page, toast } from "./page.js";

// After news from elsewhere, a finger may be on its way to any button.
const NEWS = { ms: 1200, word: "That button had only just changed, so your tap did not count. Look again." };
// After this phone's own tap, it can only come down again where it was.
const BOUNCE = { ms: 500, px: 40, word: "Your second tap came too quickly, and did not count." };
const SAME_PLACE_PX = 10;

const waits = new WeakMap(); // for each control, why it waits and until when
let vacated = []; // where news has just taken a button away, or a part of one
let finger, timer;

// An open sheet covers the other buttons, and the space above it is one more, which closes it.
function controls() {
  const sheet = document.querySelector("dialog[open]");
  const buttons = [...(sheet ?? document).querySelectorAll("button:enabled")]
    .map((node) => ({ node, meaning: meaningOf(node), box: node.getBoundingClientRect() }));
  const above = sheet && new DOMRect(0, 0, innerWidth, sheet.getBoundingClientRect().top);
  return sheet ? [...buttons, { node: sheet, meaning: "close", box: above }] : buttons;
}

// A button's words say what it means, unless it has an `aim`.
const meaningOf = (node) =>
  `${node.dataset.control} ${node.dataset.aim ?? node.dataset.player ?? node.getAttribute("aria-label") ?? node.textContent}`;

const within = (box, { left, top, right, bottom }, px) =>
  box.left >= left - px && box.top >= top - px && box.right <= right + px && box.bottom <= bottom + px;
const isSame = (now, before) => now.meaning === before.meaning && within(now.box, before.box, SAME_PLACE_PX);
const fillsItsPlace = (now, before) => now.meaning === before.meaning && within(before.box, now.box, 0);

// Runs `draw`, and makes each button wait that it changes. `news` says that this phone did not cause it.
export function watchingButtons(news, draw) {
  const before = controls().map((one) => ({ ...one, wait: waits.get(one.node) }));
  before.forEach(({ node }) => ["aria-disabled", "data-changed"].forEach((mark) => node.removeAttribute(mark)));
  draw();
  const now = performance.now();
  const after = controls();
  const gone = before.filter((one) => news && !after.some((other) => fillsItsPlace(other, one)));
  vacated = [...gone.map(({ box }) => ({ box, cause: NEWS, until: now + NEWS.ms })), ...vacated.filter(({ until }) => until > now)];
  let soonest = Infinity;
  for (const { node, meaning, box } of after) {
    const same = before.find((one) => isSame({ meaning, box }, one));
    const cause = news ? NEWS : finger && within(finger, box, BOUNCE.px) && BOUNCE;
    const wait = same ? same.wait : cause && { cause, until: now + cause.ms };
    waits.set(node, wait);
    if (!(wait?.until > now) || !node.matches("button")) continue;
    node.setAttribute("aria-disabled", "true");
    node.toggleAttribute("data-changed", wait.cause === NEWS);
    soonest = Math.min(soonest, wait.until);
  }
  clearTimeout(timer);
  if (soonest < Infinity) timer = setTimeout(page.redraw, soonest - now + 10);
}

addEventListener("click", (event) => {
  const spot = event.detail ? new DOMRect(event.clientX, event.clientY) : null; // a keyboard has no detail
  const control = event.target.closest("button") ?? event.target;
  const wait = waits.has(control) ? waits.get(control) : spot && vacated.find(({ box }) => within(spot, box, 0));
  if (wait?.until > performance.now()) {
    event.preventDefault();
    event.stopPropagation();
    return toast(wait.cause.word, { calm: true });
  }
  finger = spot;
}, true);
