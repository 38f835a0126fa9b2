// For phones that are in: the code that lets in another, word of one that came without it, and making a new code.

import { button } from "./controls.js";
import { h } from "./dom.js";
import { download } from "./launcher-screen/files.js";
import { request } from "./launcher-screen/request.js";
import { connect } from "./link.js";
import { close, closeAll, open, page, toast } from "./page.js";

const TOLD = "launcher_told"; // a cookie, as the table sets it for a phone that it lets in
const TOLD_SECONDS = 400 * 24 * 3600;

export function invite(sheet, { shared }) {
  const title = "Join on another phone";
  if (!shared) {
    return { title, body: h("p", "This table is open to this computer only. For phones, start it with ", h("code", "launcher table --listen 0.0.0.0:8080"), ".") };
  }
  sheet.opened ??= Date.now(); // or the browser would show a picture that it has kept of an older code
  return {
    title,
    body: [
      sheet.isNew && h("p.well", { role: "status" }, "This is the new code. The other phones must scan it, and your printed one is out of date."),
      h("img.code", { src: `/invite.svg?${sheet.opened}`, alt: "QR code of the link to this table" }),
      h("p", "Join the same Wi-Fi, then point the camera here. Anyone with this code can use the launcher."),
    ],
    foot: [
      button("download-sheet", "Save it to print", () => download(sheet, "/code/sheet")),
      button("new-code", "Make a new code", () => open(newCode)),
    ],
  };
}

function newCode(sheet, { launcher_screen: { settings } }) {
  return {
    title: "Make a new code?",
    body: [
      h("p", "This phone stays in. Every other phone is shut out at once, until it scans the new code. The match goes on."),
      h("p.warn", "The page's code on your printed sheet will stop working, but you can print the new one. A Wi-Fi code stays good."),
      !settings?.has_lid && h("p", "Without a lid switch, the code is the only way in. So print the new one, or keep a picture of it."),
    ],
    foot: [button("keep-code", "Keep the old one", () => close(sheet)), button("really-new-code", "Make it", change, "go")],
  };
}

// code_routes.py says why it takes two requests.
async function change() {
  for (const path of ["/code/next", "/code/change"]) {
    const { refusal } = await request("POST", path);
    if (refusal) return toast(refusal);
  }
  connect(); // the link that the old code let in has been cut
  closeAll();
  open(invite, { isNew: true });
}

// It stays until this phone's owner has answered, and holds up no game.
export function newcomerNotice() {
  const { newcomer } = page.state;
  if (!newcomer || page.locked || document.cookie.split("; ").includes(`${TOLD}=${newcomer}`)) return false;
  const known = () => {
    document.cookie = `${TOLD}=${newcomer}; max-age=${TOLD_SECONDS}; path=/; samesite=lax`;
    page.redraw();
  };
  return h("div.stack",
    h("p.warn", { role: "alert" }, "A new phone has joined, with the launcher's button. Is it one of yours?"),
    h("div.row", button("newcomer-known", "It's ours", known), button("newcomer-unknown", "Make a new code", () => open(newCode))));
}
