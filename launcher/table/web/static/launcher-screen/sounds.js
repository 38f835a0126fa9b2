// Our own sounds: for each cue, listen, add a recording from this phone, and rename or remove one.

import { button, field } from "../controls.js";
import { h } from "../dom.js";
import { close, open, page, toast } from "../page.js";
import { isolated } from "../parts.js";
import { pickFile, upload } from "./files.js";
import { request, send } from "./request.js";
import { whereItPlays } from "./speaker.js";

// A page on plain HTTP gets no microphone, but it may ask for a file. For audio/* alone, iOS offers none (WebKit bug 242110).
const RECORDINGS = "audio/*,video/*,.m4a,.qta,.mp3,.wav,.aac,.caf,.aif,.aiff,.ogg,.oga,.opus,.flac,.amr,.3gp,.wma,.mp4,.mov,.webm";

let library = null; // as the table last listed it
let listedRevision = null;
let adding = null; // the name of the slot that a recording is on its way to

export function openSounds() {
  listedRevision = null;
  open(ourSounds);
}

// The table tells when a recording has come or gone, whichever phone did it.
async function keepListed({ launcher_screen: { sounds_revision } }) {
  if (!page.connected) listedRevision = null;
  if (!page.connected || listedRevision === sounds_revision) return;
  listedRevision = sounds_revision;
  const { reply, refusal } = await request("GET", "sounds");
  if (refusal) return toast(refusal);
  const listed = await reply.json();
  if (listedRevision !== sounds_revision) return;
  const news = Boolean(library);
  library = listed;
  page.redraw(news);
}

function ourSounds(_, state) {
  keepListed(state);
  const rows = (spoken) => library.slots.filter((slot) => slot.spoken === spoken).map(({ name, label, sounds }) =>
    button("sound-slot", [h("span", label), h("small", sounds.length ? `${sounds.length} of ours` : "built in")],
      () => open(oneSound, { name }), "wide", { aim: label, key: name }));
  return {
    title: "Our sounds",
    body: h("div.stack.slots", library ? [h("h4", "Sounds"), rows(false), h("h4", "What it says"), rows(true)] : h("p", "One moment…")),
  };
}

const slotNamed = (name) => library.slots.find((slot) => slot.name === name);
const titleOf = ({ title }, place) => isolated(title || `Ours ${place + 1}`);

function oneSound({ name }, state) {
  keepListed(state);
  const slot = slotNamed(name);
  const listenButton = (path, what) => button("listen", "▶ Listen", () => listen(path), "", { "aria-label": `Listen to ${what}`, aim: path });
  const row = (sound, place) => h("li", { key: sound.id },
    h("p", titleOf(sound, place), h("small", `${sound.seconds.toFixed(1)} seconds`)),
    listenButton(`${name}/${sound.id}`, titleOf(sound, place)),
    button("change-sound", "Change", () => open(changeSound, { name, id: sound.id }), "", { "aria-label": `Change ${titleOf(sound, place)}`, aim: sound.id }));
  return {
    title: slot.label,
    body: [
      h("ul.lines.recordings",
        h("li", h("p", "Built in", h("small", slot.sounds.length ? "Not used while you have your own" : "In use")),
          listenButton(name, "the built-in sound")),
        slot.sounds.map(row)),
      h("p", whereItPlays(slot, state.launcher_screen)),
      h("p", "Record it with the phone's voice recorder or camera. If you add several, they take turns. ", library.limits),
      h("p.note", "On an iPhone, first share it from Voice Memos with Save to Files."),
    ],
    foot: button("add-sound", adding ? "Adding…" : "Add a recording", () => pickFile(RECORDINGS, (file) => add(name, file)), "go", { disabled: Boolean(adding) }),
  };
}

function changeSound(sheet, state) {
  keepListed(state);
  const { name, id } = sheet;
  const sound = slotNamed(name).sounds.find((one) => one.id === id);
  const rename = async () => (await send("PATCH", `sounds/${name}/${id}?${titled(sheet.title ?? sound.title)}`)) && close(sheet);
  return sound && {
    title: "This recording",
    body: [
      h("label", { for: "sound-title" }, `Its name, in up to ${library.max_title} letters`),
      h("div.row", field("sound-title", sheet, "title",
        { id: "sound-title", value: sound.title, maxlength: library.max_title, dir: "auto", enterkeyhint: "done", onenter: rename })),
    ],
    foot: [button("remove-sound", "Remove", () => open(removeSound, { name, id })), button("rename-sound", "Save the name", rename, "go")],
  };
}

function removeSound(sheet, state) {
  keepListed(state);
  const { name, id } = sheet;
  const { sounds } = slotNamed(name);
  const place = sounds.findIndex((one) => one.id === id);
  return place >= 0 && {
    title: "Remove this recording?",
    body: [h("p", h("strong", titleOf(sounds[place], place))), h("p", "This can't be undone. The file on your phone stays.")],
    foot: [
      button("keep-sound", "Keep it", () => close(sheet)),
      button("really-remove-sound", "Remove it", async () => (await send("DELETE", `sounds/${name}/${id}`)) && close(sheet), "go"),
    ],
  };
}

const titled = (title) => new URLSearchParams({ title });

async function add(name, file) {
  if (file.size > library.max_bytes) return toast(`That file is too large. ${library.limits}`);
  adding = name;
  page.redraw();
  const { refusal } = await upload(`sounds/${name}?${titled(file.name.replace(/\.\w{2,4}$/, ""))}`, file);
  adding = null;
  toast(refusal ?? `Added. ${whereItPlays(slotNamed(name), page.state.launcher_screen)}`, { calm: !refusal });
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
