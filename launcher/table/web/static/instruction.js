// The one thing to do now. Whatever must come first hides everything after it.

import { button, stepper } from "./controls.js";
import { debtButtons } from "./debts.js";
import { h } from "./dom.js";
import { launcherInstruction } from "./launcher-screen/screen.js";
import { hopper, odds } from "./launcher.js";
import { tap } from "./link.js";
import { closeAll, open, page, set } from "./page.js";
import { nameOf, penalty, some } from "./parts.js";
import { canBePassedOn } from "./stack.js";

const howToLoad = () => `Shuffle all ${page.state.deck_size} cards, load them face down, and close the launcher.`;
const AIM = "Aim along the table, never at a face.";

const calm = (headline, detail, buttons) => ({ mood: "calm", headline, detail, buttons });
const urgent = (mood, headline, detail, buttons) => ({ mood, urgent: true, headline, detail, buttons });

export function instruction() {
  const aboutTheLauncher = launcherInstruction();
  if (aboutTheLauncher) return urgent(...aboutTheLauncher);
  if (!page.connected) return urgent("trouble", "Looking for the table…", "Check the Wi-Fi. Taps don't count until it is back.");
  const { match, launcher, nobodys } = page.state;
  if (launcher.trouble) return inTrouble(launcher, match);
  if (nobodys) return nobodysCards(nobodys, match);
  if (launcher.owed && !match?.throws.length) return buttonOwes(launcher);
  if (!match) return calm("Game night!", ["You hold the cards. This page keeps score. ", AIM]);
  if (match.winner !== null) return calm(`${nameOf(match.winner)} wins!`, "");
  if (match.armed) return pressForCards(match.throws[0], match.stage, launcher);
  if (match.throws.length) return cardsDue(match.throws[0]);
  if (match.stage === "deal") return withCheck(holdForCards(match.holds[0]));
  if (match.owed.length) return withCheck(pressesOwed(match));
  if (match.tally?.winner === null) return calm("Who went out?", "Tap the player with no cards left.");
  if (match.tally) return calm("Count the cards", "Tap a hand. Everyone can count their own, on their own phone.");
  if (match.stage === "shuffle" && match.holding.length) {
    const who = match.holding.length > 2 ? `${match.holding.length} players` : match.holding.map(nameOf).join(" and ");
    return calm(`${nameOf(match.dealer)} deals`, `Cards have already flown for ${who}. Deal the rest, or gather them in.`,
      button("gathered", "We gathered them in", () => tap("redeal"), "ghost"));
  }
  if (match.stage === "shuffle") {
    const byButton = launcher.dealing && " Tap Deal, or hold the button for each hand.";
    return withCheck(calm(`${nameOf(match.dealer)} deals`, [howToLoad(), byButton]));
  }
  return calm("Play on!", launcher.check || "Can't go? Just press once.", [
    button("gauge", hopperWords(launcher),
      () => open(hopper), "ghost", { aim: "gauge" }),
    launcher.odds && button("odds-gauge", `Odds: ${launcher.odds}`, () => open(odds), "ghost", { aim: "odds" }),
  ]);
}

// A doubt never holds up the game. What to check takes the place of the small print.
const withCheck = (said) => ({ ...said, detail: page.state.launcher.check || said.detail });

// In game mode, for a hand or a draw that the table did not count.
const buttonOwes = ({ owed }) => withCheck(urgent("press", `Press for ${some(owed, "missing card")}`, AIM));

const hopperWords = ({ remaining, about }) =>
  remaining === null ? "Hopper: not counted" : `Hopper: ${about ? `about ${remaining}` : some(remaining, "card")}`;

const holdForCards = ({ player }) => urgent("press", `${nameOf(player)}, hold the button`, "Let go when it beeps. Or tap Deal the rest.");

function inTrouble(launcher, match) {
  const { title, advice, steps } = launcher.cure;
  if (launcher.trouble === "lid_open" && match?.stage === "shuffle" && match.winner === null) return calm(title, howToLoad(), cure(launcher));
  return { ...urgent("trouble", title, advice, cure(launcher)), steps };
}

// They come first, as the next press may deal somebody twice. But they hold nothing up, so it says what a press does.
function nobodysCards({ count, too_many, spare_hands }, match) {
  const them = count === 1 ? "it" : "them", wanted = takers(match).length > 0;
  const whose = too_many && (too_many.player === null ? "them" : `${nameOf(too_many.player)}'s cards`);
  const what = too_many ? `${too_many.earlier + too_many.got} came out, not ${too_many.earlier + too_many.count}. Count ${whose}. `
    : `Put ${them} back, or ${wanted ? "say whose" : `keep ${them}`}. `;
  const words = spare_hands ? ["A new round?", `Then everybody holds the button for a hand. If not, ${some(count, "card is", "cards are")} nobody's.`]
    : [`${some(count, "card is", "cards are")} nobody's`, [what, match && nextPress(match)]];
  return urgent("trouble", ...words, [
    button("put-back", "Put back", () => tap("put_back", { count }), "", { aim: count }),
    button("take-cards", wanted ? "Somebody takes them" : "Keep in play",
      () => (wanted ? open(whoTakesThem) : tap("take_cards", { count, id: null })), "ghost", { aim: `${count} ${wanted}` }),
  ]);
}

function nextPress({ throws: [due], owed: [debt], armed }) {
  if (!due) return debt && `${nameOf(debt.player)} has yet to press.`;
  if (!armed) return "Until then it is paused. Or hold the button to go on.";
  if (due.what === "first") return "The next press throws the first card.";
  return `The next press throws ${due.count - due.got}${due.player === null ? "" : ` for ${nameOf(due.player)}`}.`;
}

const takers = (match) => (match ? [...match.throws, ...match.holds] : []);

function whoTakesThem(_, { match, nobodys }) {
  const take = (id) => async () => (await tap("take_cards", { count: nobodys.count, id })) && closeAll();
  return nobodys && {
    title: `Who takes the ${some(nobodys.count, "card")}?`,
    body: [
      h("p", "They count towards the cards that this player is due."),
      h("div.menu", takers(match).map((due) => button("taker", whoIsDue(due), take(due.id), "", { key: due.id }))),
    ],
    foot: button("keep-extra", "They are extra: keep them in play", take(null)),
  };
}

function cure({ trouble, simulated }) {
  if (trouble === "jam") return button("unjammed", "It's clear now", () => tap("seen_to", { trouble }));
  if (trouble === "empty") return button("reloaded", "Reloaded", () => open(hopper));
  if (trouble === "offline") return button("without", "Play on without it", () => tap("seen_to", { trouble }));
  return trouble === "lid_open" && simulated && button("sim-close", "Close the lid", () => tap("sim", { action: "close" }));
}

const whoIsDue = ({ what, player }) => (what === "first" ? "The table" : player === null ? "Whoever pressed" : nameOf(player));
const isDue = (due) => `${whoIsDue(due)} is due ${some(due.count - due.got, due.got > 0 ? "more card" : "card")}`;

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
  const why = doubt ? `It lost count after ${earlier + got}. Count them: there should be ${earlier + count} in all.`
    : "Paused. Tap Throw or hold the button, and then press.";
  return urgent("press", isDue(due), why, [
    stepper(chosen, earlier + count, (cards) => set(page.mine, { [key]: cards }),
      button("throw", `Throw ${chosen}`, resume(due, chosen), "go", aimAt(due))),
    noMore(due),
  ]);
}

function pressesOwed(match) {
  const { owed: [debt, next], seating } = match;
  const { title, until_cards } = penalty(debt.card);
  const more = debt.drawn.length ? " more" : "";
  const times = until_cards ? "until cards come" : debt.left === 1 ? `once${more}` : `${debt.left}${more} times`;
  const pips = h("span.pips", { "aria-hidden": "true" }, debt.drawn.slice(-3).map((cards) => h("i.made", cards)),
    Array.from({ length: until_cards ? 1 : Math.min(debt.left, 4) }, () => h("i")));
  const stacked = debt.stack > 1 ? `stack of ${debt.stack} hits` : null;
  const way = debt.whom !== "one" && `, going ${debt.rightwards ? "right" : "left"}`;
  return urgent("press", `${nameOf(debt.player)}, press ${times}`,
    [canBePassedOn(debt, match) ? `Or pass on the ${stacked ?? title}` : stacked ? `A ${stacked}` : title, way, " ", pips, next && ` then ${nameOf(next.player)}`],
    [debtButtons(debt, "ghost"), debt.whom !== "one" && button("other-way", "Other way",
      () => tap("other_way_round", { tap: debt.tap, rightwards: !debt.rightwards }), "ghost",
      { aim: `${debt.tap} ${debt.rightwards}`, disabled: seating.length < 3 })]);
}
