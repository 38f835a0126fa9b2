// A report for whoever built the launcher, saved to this phone.

import { button } from "../controls.js";
import { h } from "../dom.js";
import { open } from "../page.js";
import { download, keepNote } from "./files.js";

export const openReport = () => open(report);

const report = (sheet) => ({
  title: "Report",
  body: [
    h("p", "One file for whoever built the launcher, with its settings, its log and its last throws. Make it before you switch off."),
    h("p", "It holds no password, no player's name and none of your recordings. It can take a minute."),
    keepNote(),
  ],
  foot: button("download-report", sheet.making ? "Making it…" : "Download a report", () => download(sheet, "report"), "go", { disabled: sheet.making }),
});
