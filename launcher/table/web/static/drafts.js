// What is half typed outlasts a reload. A phone may reload a page by itself, while another app is in front.

import { keypad } from "./hand.js";
import { hopper } from "./launcher.js";
import { page } from "./page.js";
import { people, person } from "./people.js";
import { newMatch } from "./setup.js";

// The sheets that have a box to type in. Each closes itself if it no longer applies.
const WITH_A_BOX = { keypad, hopper, people, person, newMatch };
const KEY = "drafts 2";

export function keepDrafts() {
  const sheets = page.sheets.filter(({ view }) => view.name in WITH_A_BOX).map((sheet) => ({ ...sheet, view: sheet.view.name }));
  try {
    sessionStorage.setItem(KEY, JSON.stringify({ mine: page.mine, drafts: page.drafts, sheets }));
  } catch {} // storage may be blocked
}

export function restoreDrafts() {
  try {
    const { mine, drafts, sheets } = JSON.parse(sessionStorage.getItem(KEY));
    Object.assign(page, { mine, drafts, sheets: sheets.map((sheet) => ({ ...sheet, view: WITH_A_BOX[sheet.view] })) });
  } catch {} // there are none, or storage is blocked
}
