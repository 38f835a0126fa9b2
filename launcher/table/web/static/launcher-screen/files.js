// Files to and from this phone.

import { h, part } from "../dom.js";
import { page, set, toast } from "../page.js";
import { request } from "./request.js";

const SLOW_MS = 300000; // a large file on weak Wi-Fi, and a small Pi's time to make or read it

// Chrome holds back a zip from a page on plain HTTP.
export const keepNote = () => h("p.note", "If the browser says that the file can't be downloaded securely, choose Keep.");

// `sheet.making` is set meanwhile.
export async function download(sheet, path) {
  set(sheet, { making: true });
  const { reply, refusal } = await request("POST", path, null, SLOW_MS);
  const file = await reply?.blob().catch(() => null);
  set(sheet, { making: false });
  if (!file) return toast(refusal ?? "The file did not arrive whole. Try again.");
  // A Pi has no clock of its own, so the date is this phone's. Sweden writes it year first.
  const name = reply.headers.get("Content-Disposition").match(/"(.*)"/)[1].replace(".", `-${new Date().toLocaleDateString("sv")}.`);
  const href = URL.createObjectURL(file);
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), SLOW_MS);
  toast(`Look for ${name} in your downloads.`, { calm: true });
}

const picker = Object.assign(document.createElement("input"), { type: "file", hidden: true });

export function pickFile(accept, take) {
  part("sheet").append(picker);
  Object.assign(picker, { accept, value: "" }); // or the same file twice would be no change
  picker.onchange = () => picker.files[0] && take(picker.files[0]);
  picker.click();
}

export async function upload(path, file) {
  // The page was hidden while the file was being picked, so its link may be coming up again.
  for (let tries = 0; tries < 50 && !page.connected; tries++) await new Promise((done) => setTimeout(done, 100));
  return request("POST", path, file, SLOW_MS);
}
