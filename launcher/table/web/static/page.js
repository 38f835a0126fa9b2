// What the page knows. `state` is the same on every phone; the rest is this phone's own.

export const page = {
  state: null,
  connected: false,
  locked: false, // the table wants the token
  pending: 0, // taps on their way
  mine: {}, // what is half typed or chosen
  sheets: [], // the last one is on show
  drafts: {}, // what was typed in sheets that were put away
  toasts: [], // the first one is on show
  redraw(_news) {}, // `news` says that the change is not this phone's own doing
};

// Changes one of this phone's own objects, such as `page.mine` or a sheet.
export function set(object, changes) {
  Object.assign(object, changes);
  page.redraw();
}

// `view(sheet, state)` gives the sheet's title, body and foot, or nothing once it no longer applies.
// `view.onleave(sheet)` hears that the person has backed out of it.
// What was left typed in it is there again when it is next opened `about` the same thing.
export function open(view, fields = {}, about = fields) {
  const draft = draftName(view, about);
  page.sheets.push({ view, ...fields, ...page.drafts[draft], draft });
  delete page.drafts[draft];
  page.redraw();
}

const draftName = (view, about) => `${view.name} ${JSON.stringify(about)}`;
export const draftOf = (view, about) => page.drafts[draftName(view, about)];

// Takes the top sheet away before its job is done. `kept` lists its boxes, as `field` noted them.
export function putAway() {
  const sheet = page.sheets.pop();
  if (sheet?.kept) page.drafts[sheet.draft] = Object.fromEntries(["kept", ...sheet.kept].map((key) => [key, sheet[key]]));
  return sheet;
}

export function back() {
  const sheet = putAway();
  sheet?.view.onleave?.(sheet);
  page.redraw();
}

// These two are for a sheet whose job is done, so what was typed in it goes too.
export function close(sheet) {
  page.sheets = page.sheets.filter((one) => one !== sheet);
  page.redraw();
}

export const closeAll = () => set(page, { sheets: [] });

const TOAST_MS = 6000;
let toastTimer;

// A word about a tap that did not count. `offer` is a button's label and action. An offer is never pushed
// aside for good: it waits its turn.
export function toast(text, { offer, calm = Boolean(offer), about } = {}) {
  const offers = page.toasts.filter((one) => one.offer);
  const fresh = { text, offer, calm, about };
  showToasts(offer ? [...offers, fresh] : [fresh, ...offers]);
}

export const dropToasts = (test) => showToasts(page.toasts.filter((one) => !test(one)));

function showToasts(toasts) {
  if (toasts[0] !== page.toasts[0]) {
    clearTimeout(toastTimer);
    if (toasts.length) toastTimer = setTimeout(() => showToasts(page.toasts.slice(1)), TOAST_MS);
  }
  set(page, { toasts });
}
