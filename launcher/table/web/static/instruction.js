// The one thing to do now. Whatever must come first hides everything after it.

import { button, stepper } from "./controls.js";
import { debtButtons } from "./debts.js";
import { h } from "./dom.js";
import { launcherInstruction } from "./launcher-screen/screen.js";
import { hopper, odds } from "./launcher.js";
import { tap } from "./link.js";
import { open, page, set } from "./page.js";
import { nameOf, penalty, some } from "./parts.js";

const AIM = "Aim along the table, never at a face.";

const calm = (headline, detail, buttons) => ({ mood: "calm", headline, detail, buttons });
const urgent = (mood, headline, detail, buttons) => ({ mood, urgent: true, headline, detail, buttons });

export function instruction() {
  const aboutTheLauncher = launcherInstruction();
  if (aboutTheLauncher) return urgent(...aboutTheLauncher);
  if (page.locked) return urgent("trouble", "This phone is not in yet", "Scan the table's code.");
  if (!page.connected) return urgent("trouble", "Looking for the table…", "Check the Wi-Fi. Taps don't count until it is back.");
  const { match, launcher } = page.state;
  const playing = !match || (match.winner === null && !match.throws.length && !match.tally);
  if (launcher.owed && playing) return launcher.trouble ? inTrouble(launcher) : buttonOwes(launcher);
  if (!match) return calm("Game night!", ["You hold the cards. This page keeps score. ", AIM]);
  if (match.winner !== null) return calm(`${nameOf(match.winner)} wins!`, "What a game.");
  const pressing = match.throws.length || match.owed.length || (match.stage === "play" && !match.counting);
  if (launcher.trouble && pressing) return inTrouble(launcher);
  const { notice } = match;
  if (notice) {
    return urgent("trouble", "Check this first", notice, button("noted", "OK", () => tap("noted", { notice }), "", { aim: notice }));
  }
  if (match.armed) return pressForCards(match.throws[0], match.stage, launcher);
  if (match.throws.length) return cardsDue(match.throws[0]);
  if (match.owed.length) return withCheck(pressesOwed(match.owed, match.seating));
  if (match.tally?.winner === null) return calm("Who went out?", "Tap the player with no cards left.");
  if (match.tally) return calm("Count the cards", "Tap a hand. Everyone can count their own, on their own phone.");
  if (match.stage === "shuffle" && match.holding.length) {
    const who = match.holding.length > 2 ? `${match.holding.length} players` : match.holding.map(nameOf).join(" and ");
    return calm(`${nameOf(match.dealer)} deals`, `Cards have already flown for ${who}. Deal the rest, or gather them in.`,
      button("gathered", "We gathered them in", () => tap("redeal"), "ghost"));
  }
  if (match.stage === "shuffle") {
    const byButton = launcher.dealing && " Tap Deal, or hold the button for each hand.";
    return withCheck(calm(`${nameOf(match.dealer)} deals`, ["Shuffle all 112 cards, load them face down, and close the launcher.", byButton]));
  }
  return calm("Play on!", launcher.check || "Can't go? Just press once.", [
    button("gauge", launcher.remaining === null ? "Hopper: not counted" : `Hopper: ${some(launcher.remaining, "card")}`,
      () => open(hopper), "ghost", { aim: "gauge" }),
    launcher.odds && button("odds-gauge", `Odds: ${launcher.odds}`, () => open(odds), "ghost", { aim: "odds" }),
  ]);
}

// A doubt never holds up the game. What to check takes the place of the small print.
const withCheck = (said) => ({ ...said, detail: page.state.launcher.check || said.detail });

// In game mode, for a hand or a draw that the table did not count.
const buttonOwes = ({ owed }) => withCheck(urgent("press", `Press for ${some(owed, "missing card")}`, AIM));

const inTrouble = (launcher) => urgent("trouble", launcher.cure.title, launcher.cure.advice, cure(launcher));

function cure({ trouble, simulated }) {
  if (trouble === "jam") return button("unjammed", "It's clear now", () => tap("seen_to", { trouble }));
  if (trouble === "empty") return button("reloaded", "Reloaded", () => open(hopper));
  if (trouble === "offline") return button("without", "Play on without it", () => tap("seen_to", { trouble }));
  return trouble === "lid_open" && simulated && button("sim-close", "Close the lid", () => tap("sim", { action: "close" }));
}

function isDue({ what, player, count, got }) {
  const who = what === "first" ? "The table" : player === null ? "Whoever pressed" : nameOf(player);
  return `${who} is due ${some(count - got, got > 0 ? "more card" : "card")}`;
}

const resume = ({ id, count, got }, cards) => () => tap("resume", { id, count: cards, due: count - got });
const aimAt = ({ id, got }) => ({ aim: `${id} ${got}` });
const noMore = (due) => button("no-more", "No more needed", resume(due, 0), "ghost", aimAt(due));

function pressForCards(due, stage, launcher) {
  const { what, player, count, got } = due;
  const pause = (label) => button("pause", label, () => tap("pause"), "ghost");
  if (stage !== "deal" || what === "missing" || got) {
    const how = launcher.armed ? "The next press throws them." : "One moment…";
    return urgent("press", isDue(due), [how, launcher.check && ` ${launcher.check}`], [pause("Another number"), noMore(due)]);
  }
  if (!launcher.armed) return urgent("press", "One moment…", "Waiting for the launcher.", pause("Pause"));
  if (what === "first") return urgent("press", "Press for the first card", launcher.check || "Aim at the middle, then turn it face up.", pause("Pause"));
  return urgent("press", `${nameOf(player)}, press for ${some(count, "card")}`, launcher.check || AIM, pause("Pause"));
}

// Only people can see the hand, so they have the last word on how many.
function cardsDue(due) {
  const { id, count, got, earlier, doubt } = due;
  const key = `due ${id} ${got} ${count}`;
  const chosen = page.mine[key] ?? count - got;
  const why = doubt ? `The launcher lost count. Count them: there should be ${earlier + count} in all.`
    : "Paused. Tap Throw, and then press.";
  return urgent("press", isDue(due), why, [
    stepper(chosen, earlier + count, (cards) => set(page.mine, { [key]: cards }),
      button("throw", `Throw ${chosen}`, resume(due, chosen), "go", aimAt(due))),
    noMore(due),
  ]);
}

function pressesOwed([debt, next], seating) {
  const { title, until_cards } = penalty(debt.card);
  const more = debt.drawn.length ? " more" : "";
  const times = until_cards ? "until cards come" : debt.left === 1 ? `once${more}` : `${debt.left}${more} times`;
  const pips = h("span.pips", { "aria-hidden": "true" }, debt.drawn.slice(-3).map((cards) => h("i.made", cards)),
    Array.from({ length: until_cards ? 1 : Math.min(debt.left, 4) }, () => h("i")));
  const way = debt.whom !== "one" && `, going ${debt.rightwards ? "right" : "left"}`;
  return urgent("press", `${nameOf(debt.player)}, press ${times}`,
    [title, way, " ", pips, next && ` then ${nameOf(next.player)}`],
    [debtButtons(debt, "ghost"), debt.whom !== "one" && button("other-way", "Other way",
      () => tap("other_way_round", { tap: debt.tap, rightwards: !debt.rightwards }), "ghost",
      { aim: `${debt.tap} ${debt.rightwards}`, disabled: seating.length < 3 })]);
}
