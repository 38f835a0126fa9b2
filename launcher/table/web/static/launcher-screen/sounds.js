// Our own sounds: for each cue, listen, add a recording from this phone, and remove one.

import { button } from "../controls.js";
import { h, part } from "../dom.js";
import { close, open, page, toast } from "../page.js";
import { request, send } from "./request.js";

const UPLOAD_MS = 180000; // a large file on weak Wi-Fi, and then a small Pi's time to read it

let library = null; // as the table last listed it
let listedEdition = null;
let adding = null; // the name of the slot that a recording is on its way to

export function openSounds() {
  listedEdition = null;
  open(ourSounds);
}

// The table tells when a recording has come or gone, whichever phone did it.
async function keepListed({ launcher_screen: { sounds_edition } }) {
  if (!page.connected) listedEdition = null;
  if (!page.connected || listedEdition === sounds_edition) return;
  listedEdition = sounds_edition;
  const { reply, refusal } = await request("GET", "sounds");
  if (refusal) return toast(refusal);
  const listed = await reply.json();
  if (listedEdition !== sounds_edition) return;
  const news = Boolean(library);
  library = listed;
  page.redraw(news);
}

function ourSounds(_, state) {
  keepListed(state);
  const rows = (spoken) => library.slots.filter((slot) => slot.spoken === spoken).map(({ name, label, sounds }) =>
    button("sound-slot", [h("span", label), h("small", sounds.length ? `${sounds.length} of ours` : "built in")],
      () => open(oneSound, { name }), "wide", { "aria-label": label, key: name }));
  return {
    title: "Our sounds",
    body: h("div.stack.slots", library ? [h("h4", "Sounds"), rows(false), h("h4", "What it says"), rows(true)] : h("p", "One moment…")),
  };
}

function oneSound({ name }, state) {
  keepListed(state);
  const { label, sounds } = library.slots.find((slot) => slot.name === name);
  const listenButton = (path, what) => button("listen", "▶ Listen", () => listen(path), "", { "aria-label": `Listen to ${what}`, aim: path });
  return {
    title: label,
    body: [
      h("ul.lines.recordings",
        h("li", h("p", "Built in", h("small", sounds.length ? "Not used while you have your own" : "In use")),
          listenButton(name, "the built-in sound")),
        sounds.map(({ id, seconds }, place) => h("li", { key: id },
          h("p", `Ours ${place + 1}`, h("small", `${seconds.toFixed(1)} seconds`)),
          listenButton(`${name}/${id}`, `ours ${place + 1}`),
          button("remove-sound", "Remove", () => open(removeSound, { name, id }), "", { "aria-label": `Remove ours ${place + 1}`, aim: id })))),
      h("p", "Record it with the phone's voice recorder or camera. If you add several, they take turns. ", library.limits),
    ],
    foot: button("add-sound", adding ? "Adding…" : "Add a recording", () => pickFile((file) => add(name, file)), "go", { disabled: Boolean(adding) }),
  };
}

function removeSound(sheet, state) {
  keepListed(state);
  const { name, id } = sheet;
  const sound = library.slots.find((slot) => slot.name === name).sounds.find((one) => one.id === id);
  return sound && {
    title: "Remove this recording?",
    body: h("p", "This can't be undone. The file on your phone stays."),
    foot: [
      button("keep-sound", "Keep it", () => close(sheet)),
      button("really-remove-sound", "Remove it", async () => (await send("DELETE", `sounds/${name}/${id}`)) && close(sheet), "go"),
    ],
  };
}

// A page on plain HTTP gets no microphone, but it may ask for a file.
const picker = Object.assign(document.createElement("input"), { type: "file", accept: "audio/*,video/*", hidden: true });

function pickFile(take) {
  part("sheet").append(picker);
  picker.value = ""; // or the same file twice would be no change
  picker.onchange = () => picker.files[0] && take(picker.files[0]);
  picker.click();
}

async function add(name, file) {
  if (file.size > library.max_bytes) return toast(`That file is too large. ${library.limits}`);
  adding = name;
  page.redraw();
  await linkIsBack();
  const { refusal } = await request("POST", `sounds/${name}`, file, UPLOAD_MS);
  adding = null;
  toast(refusal ?? "Added. The speaker has it now.", { calm: !refusal });
}

// The page was hidden while the file was being picked, so its link may be coming up again.
async function linkIsBack() {
  for (let tries = 0; tries < 50 && !page.connected; tries++) await new Promise((done) => setTimeout(done, 100));
}

let audio, playing;

// Not an audio element, for which Safari would need a server that sends parts of a file.
async function listen(path) {
  if (navigator.audioSession) navigator.audioSession.type = "playback"; // or an iPhone's silent switch mutes it
  audio ??= new (window.AudioContext ?? window.webkitAudioContext)();
  audio.resume();
  const { reply, refusal } = await request("GET", `sounds/${path}`);
  if (refusal) return toast(refusal);
  const buffer = await audio.decodeAudioData(await reply.arrayBuffer());
  playing?.stop();
  playing = Object.assign(audio.createBufferSource(), { buffer });
  playing.connect(audio.destination);
  playing.start();
}
