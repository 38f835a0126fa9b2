// A copy of the family's things: saving one to this phone, and taking one back.

import { button } from "../controls.js";
import { h } from "../dom.js";
import { close, open, set } from "../page.js";
import { isolated } from "../parts.js";
import { download, keepNote, pickFile, upload } from "./files.js";

export const openBackup = () => open(backup);

function backup(sheet, { launcher_screen: { settings } }) {
  const choose = () => pickFile(".zip,application/zip", (file) => open(takeBack, { file }, {}));
  return {
    title: "Keep a copy",
    body: [
      h("p", "One file with your matches, recordings and settings, in case the launcher's SD card fails. It holds no password and no code."),
      !settings && h("p.warn", "The launcher is not answering, so a copy made now has no settings."),
      button("download-backup", sheet.making ? "Making it…" : "Download a copy", () => download(sheet, "backup"), "go", { disabled: sheet.making }),
      keepNote(),
      h("h4", "On a new SD card"),
      button("choose-backup", "Take a copy back", choose),
    ],
  };
}

function takeBack(sheet, { launcher_screen: { backup_megabytes } }) {
  const { file, sending, done } = sheet;
  const tooLarge = file.size > backup_megabytes * 1e6;
  const refusal = tooLarge ? `That file is too large. A copy may have ${backup_megabytes} MB.` : sheet.refusal;
  if (done) return { title: "The copy is back", body: h("div.stack", { role: "status" }, done.map((line) => h("p", line))) };
  return {
    title: "Take this copy back?",
    body: [
      h("p", h("strong", isolated(file.name))),
      h("p", "Its matches and recordings are added to those that are here. Its settings take the place of the present ones."),
      refusal && h("p.warn", { role: "alert" }, refusal),
    ],
    foot: [
      button("not-backup", "Not now", () => close(sheet), "", { disabled: sending }),
      button("restore-backup", sending ? "Taking it…" : "Take it back", () => send(sheet), "go", { disabled: sending || tooLarge }),
    ],
  };
}

async function send(sheet) {
  set(sheet, { sending: true, refusal: null });
  const { reply, refusal } = await upload("restore", sheet.file);
  const done = await reply?.json().then(({ said }) => said, () => null);
  set(sheet, { sending: false, done, refusal });
}
