// A report for whoever built the launcher, saved to this phone.

import { button } from "../controls.js";
import { h } from "../dom.js";
import { open, set, toast } from "../page.js";
import { request } from "./request.js";

const MAKING_MS = 180000;

export const openReport = () => open(report);

const report = (sheet) => ({
  title: "Report",
  body: [
    h("p", "One file for whoever built the launcher, with its settings, its log and its last throws. Make it before you switch off."),
    h("p", "It holds no password, no player's name and none of your recordings. It can take a minute."),
  ],
  foot: button("download-report", sheet.making ? "Making it…" : "Download a report", () => download(sheet), "go", { disabled: sheet.making }),
});

async function download(sheet) {
  set(sheet, { making: true });
  const { reply, refusal } = await request("POST", "report", null, MAKING_MS);
  const file = await reply?.blob().catch(() => null);
  set(sheet, { making: false });
  if (!file) return toast(refusal ?? "The report did not arrive whole. Try again.");
  const [, name] = reply.headers.get("Content-Disposition").match(/"(.*)"/);
  Object.assign(document.createElement("a"), { href: URL.createObjectURL(file), download: name }).click();
  toast(`Look for ${name} in your downloads.`, { calm: true });
}
