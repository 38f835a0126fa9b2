// Plays the table's cues on this phone, if it is switched on. The table says which cue; this only plays it.

import { tableClock } from "./link.js";
import { page, toast } from "./page.js";

const TOO_LATE_SECONDS = 1.5; // a sound that trails the game is worse than none
const FETCH_AHEAD = 48; // a big pack's other files are fetched when they first play

const remembered = (action) => { try { return action(localStorage); } catch { return null; } }; // it may be blocked
let on = remembered((store) => store.getItem("sound")) === "on";
let audio, pack, packRevision;
const buffers = new Map();
const voices = new Map(); // each voice's newest cue, and what plays it

export const soundIsOn = () => on;

export function switchSound() {
  on = !on;
  remembered((store) => store.setItem("sound", on ? "on" : "off"));
  page.redraw();
  if (!on) return voices.forEach(({ source }) => source?.stop());
  return wake().then(() => pack && play({ cue: "your-press 1", voice: "sample", lot: 0, at: tableClock() }));
}

// A browser lets a page sound only after a tap, and an iPhone asks again after it has slept.
addEventListener("click", () => on && wake());

async function wake() {
  if (navigator.audioSession) navigator.audioSession.type = "playback"; // or an iPhone's silent switch mutes it
  audio ??= new (window.AudioContext ?? window.webkitAudioContext)();
  audio.resume();
  pack ??= fetchPack();
  await pack;
}

async function fetchPack() {
  try {
    const files = await (await fetch("/sounds")).json();
    fetchAhead([...new Set(Object.values(files).flat())].slice(0, FETCH_AHEAD));
    return files;
  } catch {
    pack = null;
    toast("The sounds did not load. The next tap tries again.");
  }
}

// One at a time, so that a tap never waits behind them.
async function fetchAhead(files) {
  for (const file of files) await buffer(file);
}

function buffer(file) {
  if (!buffers.has(file)) buffers.set(file, load(file).catch(() => void buffers.delete(file)));
  return buffers.get(file);
}

// A file that was listed may be gone by now, when a recording has taken its place.
async function load(file) {
  const reply = await fetch(`/sounds/${file}`);
  if (!reply.ok) throw new Error(reply.statusText);
  return audio.decodeAudioData(await reply.arrayBuffer());
}

export function playCues(cues) {
  for (const cued of cues) if (voices.get(cued.voice)?.at !== cued.at) play(cued);
}

async function play({ cue, voice, lot, at, revision = packRevision }) {
  if (revision !== packRevision) pack = on && pack ? fetchPack() : null; // a recording came or went
  packRevision = revision;
  voices.get(voice)?.source?.stop();
  const playing = { at };
  voices.set(voice, playing);
  const files = on && (await pack)?.[cue];
  const sound = files && await buffer(files[lot % files.length]);
  const inTime = voices.get(voice) === playing && tableClock() - at < TOO_LATE_SECONDS;
  if (!sound || !on || !inTime || audio.state !== "running") return;
  playing.source = audio.createBufferSource();
  playing.source.buffer = sound;
  playing.source.connect(audio.destination);
  playing.source.start();
}
