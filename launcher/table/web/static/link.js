// The line to the table: the state and then its changes come down a WebSocket, and taps go up one at a time.

import { dropToasts, page, set, toast } from "./page.js";

const SILENCE_MS = 12000; // the table speaks every 5 s
const GIVE_UP_MS = 6000; // the table refuses a tap that is 5 s old

const phone = Math.random().toString(36).slice(2);
let socket, timer;
let told; // the state as this connection has it. The answer to a tap may have brought a newer one.
let clockAhead = []; // by how much the table's clock was ahead of ours in its last messages, in seconds

// The message that was least delayed tells the time best.
export const tableClock = () => performance.now() / 1000 + Math.max(...clockAhead);

export function connect() {
  if (socket) {
    socket.onclose = socket.onmessage = null;
    socket.close();
  }
  told = null;
  socket = new WebSocket(`${location.origin.replace("http", "ws")}/live`);
  after(SILENCE_MS, lost);
  socket.onclose = lost;
  socket.onmessage = (message) => {
    after(SILENCE_MS, lost);
    Object.assign(page, { connected: true, locked: false });
    const afresh = !told;
    told = stateIn(JSON.parse(message.data), told);
    // After an upgrade, this script may not understand the table.
    if (!import.meta.url.endsWith(told.script)) return location.reload();
    take(told, afresh);
  };
}

const stateIn = ({ state, change, made, clock }, known) => ({ ...(state ?? changed(known, change)), made, clock });

// changes.py says what a change is. The old value stays as it was, and shares the parts that are the same.
export function changed(old, change) {
  if (Array.isArray(change)) return change[0];
  const fresh = Array.isArray(old) ? [...old] : { ...old };
  for (const [key, part] of Object.entries(change)) fresh[key] = changed(old[key], part);
  return fresh;
}

// On a new connection the table may have restarted, with a new clock.
function take(state, afresh) {
  clockAhead = [...(afresh ? [] : clockAhead.slice(-4)), state.clock - performance.now() / 1000];
  if (!afresh && state.made < page.state.made) return;
  const news = Boolean(page.state) && !isOwnDoing(state);
  page.state = state;
  page.redraw(news);
}

const isOwnDoing = ({ streak, serial }) =>
  page.pending > 0 && streak.phone === phone && streak.after <= page.state.serial && streak.until === serial;

function after(ms, action) {
  clearTimeout(timer);
  timer = setTimeout(action, ms);
}

async function lost() {
  page.connected = false;
  page.redraw(true);
  after(1000, connect);
  // A refused WebSocket does not say why.
  set(page, { locked: (await fetch("/state").catch(() => null))?.status === 401 });
  if (page.locked) clearTimeout(timer); // join.js takes over. Each refused socket makes a browser slower to open the next.
}

// Opening the socket takes two round trips. index.html asks for the state beside the script, to be shown meanwhile.
async function takeFirstState() {
  const state = await fetch("/state").then((reply) => reply.ok && reply.json()).catch(() => null);
  if (!state || page.state || socket.readyState > WebSocket.OPEN) return;
  page.connected = true; // taps do not need the socket
  take(state, true);
}
takeFirstState();

// A phone that slept holds a dead socket without knowing it.
document.addEventListener("visibilitychange", () => document.hidden || connect());
addEventListener("offline", lost);
addEventListener("online", connect);

// The table has no calendar of its own, so a match is dated by the phone that taps its win.
const today = (now = new Date()) => new Date(now - now.getTimezoneOffset() * 60000).toISOString().slice(0, 10);

let previous = Promise.resolve();

// Resolves to whether what the tap asks for now stands. It is never sent twice.
// `seen` is the serial on show when the person made up their mind. `another` labels the button that
// insists, should the table take the tap for a repeat. A `quiet` tap is one that the person did not aim.
export function tap(name, fields = {}, { seen = page.state.serial, another, again = false, quiet = false } = {}) {
  const about = JSON.stringify([name, fields.card, fields.player]);
  if (!page.connected) {
    toast("No link to the table, so that tap did not count.", { about });
    return Promise.resolve(false);
  }
  const stamp = { phone, seen, again, at: tableClock(), today: today() };
  const giveUp = new AbortController();
  setTimeout(() => giveUp.abort(), GIVE_UP_MS);
  page.pending += 1;
  dropToasts((one) => !one.offer && one.about === about); // only a second try takes away the word about a tap
  previous = previous.then(async () => {
    try {
      const known = told;
      const reply = await fetch(`/tap/${name}`, {
        method: "POST",
        headers: { "Content-Type": "application/json", "State-Made": known?.made ?? "" },
        body: JSON.stringify({ ...fields, stamp }),
        signal: giveUp.signal,
      });
      if (!reply.ok) {
        toast(await reply.text(), { about });
        return false;
      }
      const { word, repeats, ...news } = await reply.json();
      take(stateIn(news, known), false);
      const offer = repeats && another && [another, () => tap(name, fields, { again: true })];
      if (word && !quiet) toast(word, { offer, calm: true, about });
      return true;
    } catch {
      toast("The table did not answer. If that tap does not show once it is back, tap again.", { about });
      lost();
      return false;
    } finally {
      set(page, { pending: page.pending - 1 });
    }
  });
  return previous;
}
