// Requests of the Launcher screen. What they change comes back with the rest of the state.

import { dropToasts, page, set, toast } from "../page.js";

const GIVE_UP_MS = 10000;
const NO_ANSWER = "The launcher did not answer. Check the Wi-Fi, and try again.";

// Resolves to `{reply}`, or to `{refusal}` in a parent's words. `path` lies below /launcher, unless it begins with /.
export async function request(method, path, body, patience = GIVE_UP_MS) {
  if (!page.connected) return { refusal: "No link to the launcher, so that tap did not count." };
  const giveUp = new AbortController();
  const timer = setTimeout(() => giveUp.abort(), patience);
  try {
    const reply = await fetch(new URL(path, `${location.origin}/launcher/`), { method, body, signal: giveUp.signal });
    return reply.ok ? { reply } : { refusal: await reply.text() };
  } catch {
    return { refusal: NO_ANSWER };
  } finally {
    clearTimeout(timer);
  }
}

let previous = Promise.resolve();

// A quick request, of which the last one tapped must be the last one done. Resolves to its reply, if it was.
export function send(method, path, fields) {
  dropToasts(({ offer }) => !offer);
  set(page, { pending: page.pending + 1 });
  previous = previous.then(async () => {
    const { reply, refusal } = await request(method, path, fields && JSON.stringify(fields));
    if (refusal && !page.state.launcher_screen.switching_off) toast(refusal);
    set(page, { pending: page.pending - 1 });
    return reply;
  });
  return previous;
}
