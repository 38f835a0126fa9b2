// Past matches and the tally of wins. The table sends them a page at a time, so a thousand cost no more than ten.

import { button } from "./controls.js";
import { h, part } from "./dom.js";
import { tap } from "./link.js";
import { closeAll, open, page, set } from "./page.js";
import { edition, isolated, some, tag } from "./parts.js";
import { openNewMatch } from "./setup.js";

const GIVE_UP_MS = 6000;

// `removed` has the matches that this phone took away. Each keeps its place, so that it can be put back.
export const openPastMatches = () => open(pastMatches, { matches: 0, wins: 0, removed: [] });

function pastMatches(sheet, { past_changes }) {
  const query = `matches=${sheet.matches}&wins=${sheet.wins}`;
  const wanted = `${query} ${past_changes} ${page.connected}`;
  if (sheet.wanted !== wanted) fetchPages(sheet, query, (sheet.wanted = wanted));
  return { title: "Past matches", body: sheet.failed ? failed(sheet) : sheet.pages ? lists(sheet) : h("p", "One moment…") };
}

async function fetchPages(sheet, query, wanted) {
  const giveUp = new AbortController();
  setTimeout(() => giveUp.abort(), GIVE_UP_MS);
  const pages = await fetch(`/past?${query}`, { signal: giveUp.signal }).then((reply) => reply.json()).catch(() => null);
  if (sheet.wanted === wanted) set(sheet, { pages, failed: !pages });
}

const failed = (sheet) => [
  h("p.warn", "The table did not answer. Check the Wi-Fi."),
  button("past-retry", "Try again", () => set(sheet, { wanted: null, failed: false })),
];

function lists(sheet) {
  const { matches, wins } = sheet.pages;
  const isListed = ({ number }) => matches.items.some((one) => one.number === number);
  const rows = [...matches.items, ...sheet.removed.filter((one) => !isListed(one))].sort((a, b) => b.number - a.number);
  if (!rows.length) return h("p", "No match has been won yet. Each one is kept here, with its scores and its date.");
  const turn = (matches) => {
    part("past-top").scrollIntoView();
    set(sheet, { matches, removed: [] });
  };
  return [
    wins.total > 0 && h("h4", "Wins"),
    h("ol.lines", wins.items.map(({ name, won, played }) =>
      h("li", h("strong", isolated(name)), h("span.figure", h("strong", won), ` of ${played}`)))),
    pager(wins, ["Previous", "More names"], (wins) => set(sheet, { wins })),
    h("h4", { id: "past-top" }, some(matches.total, "match", "matches")),
    h("ol.past", rows.map((one) => row(sheet, one, isListed(one)))),
    pager(matches, ["Newer", "Older"], turn),
  ];
}

const pager = ({ page, last }, [back, on], turn) => last > 0 && h("div.row.pager",
  button("past-back", back, () => turn(page - 1), "", { disabled: page === 0 }),
  h("span.center", `${page + 1} of ${last + 1}`),
  button("past-on", on, () => turn(page + 1), "", { disabled: page === last }));

function row(sheet, past, listed) {
  const { number, winner, players, rounds } = past;
  const what = `${isolated(winner)} won`;
  const named = (label) => ({ "aria-label": `${label}: ${what}, ${day(past.date)}`, aim: `${label} ${number}` });
  const rank = ({ name, score }) => (name === winner ? Number.MAX_SAFE_INTEGER : score);
  const remove = async () => {
    sheet.removed = [...sheet.removed.filter((one) => one.number !== number), past];
    await tap("remove_past", { number });
  };
  return h("li.stack", { key: number, class: !listed && "removed" },
    h("p", h("strong", what), " ", !listed && tag("removed")),
    h("p.note", `${day(past.date)} · ${some(rounds, "round")} · ${edition(past.edition).title} deck`),
    h("ul.scores", [...players].sort((a, b) => rank(b) - rank(a)).map(({ name, score, left }) =>
      h("li", isolated(name), left && " (left)", " ", h("b", score)))),
    h("div.row",
      button("past-again", "Play again", () => playAgain(past), "", named("Play again")),
      listed ? button("past-remove", "Remove", remove, "", named("Remove"))
        : button("past-restore", "Put back", () => tap("restore_past", { number }), "", named("Put back"))));
}

// The date is that of the phone which tapped the win, so it must not be moved into this phone's time zone.
const DAY = new Intl.DateTimeFormat("en-GB", { weekday: "short", day: "numeric", month: "short", year: "numeric", timeZone: "UTC" });
const day = (date) => (date ? DAY.format(new Date(date)) : "No date");

// One tap starts it, unless that would end a match in play: then the form for a new match warns first.
async function playAgain({ players, edition, all_hit_spares_player }) {
  const { match } = page.state;
  const answers = { names: players.filter(({ left }) => !left).map(({ name }) => name), edition, all_hit_spares_player };
  if (match?.winner === null && (match.rounds.length || match.stage !== "shuffle")) openNewMatch(answers);
  else if (await tap("start", { ...answers, follows: match?.id })) closeAll();
}
