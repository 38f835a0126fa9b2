// The lamps and the test throw borrow the button, and keep it only while this phone shows them and keeps asking.

import { page } from "../page.js";
import { send } from "./request.js";

const RENEW_MS = 1000;

// `isShown()` says whether its sheet is open.
export function borrower(path, isShown) {
  let renewing = null;
  const ask = (method) => fetch(`/launcher/${path}`, { method, keepalive: true }).catch(() => null);
  const forget = () => (renewing = clearInterval(renewing));
  const letGo = () => renewing && (forget(), ask("DELETE"));
  const renew = async () => {
    const asking = renewing;
    if (document.hidden || !isShown()) letGo();
    else if ((await ask("PUT"))?.status === 409 && renewing === asking) forget();
  };
  document.addEventListener("visibilitychange", () => document.hidden && letGo());
  addEventListener("pagehide", letGo);
  return {
    letGo,
    async begin() {
      if (!(await send("POST", path))) return false;
      forget();
      renewing = setInterval(renew, RENEW_MS);
      page.redraw();
      return true;
    },
    end: () => (forget(), send("DELETE", path)),
  };
}
