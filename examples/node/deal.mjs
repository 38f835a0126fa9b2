// Deal seven cards over MQTT, and count along. Run: npm install && node deal.mjs [BROKER_URL [TOPIC]]
import { randomUUID } from "node:crypto";
import mqtt from "mqtt";

const [broker = "mqtt://localhost:1883", topic = "launcher/launcher"] = process.argv.slice(2);
const id = randomUUID();

// By default mqtt.js keeps what is published while offline, and that deal would start much later.
const client = await mqtt.connectAsync(broker, { queueQoSZero: false });
const send = (request) => client.publish(`${topic}/cmd`, JSON.stringify(request));

const giveUp = setTimeout(() => {
  send({ cmd: "stop", job: id });
  finish(3, "No reply came, so the outcome is unknown. Count the cards before you ask again.");
}, 30_000);

function finish(status, text) {
  console.log(text);
  process.exitCode = status;
  clearTimeout(giveUp);
  client.end();
}

client.on("message", (_topic, payload) => {
  const message = JSON.parse(payload);
  if (message.id !== id) return;
  if (message.name === "card") console.log(`card ${message.n}`);
  const check = message.doubt ? `\nCount the cards: the launcher is not sure (${message.doubt.join(", ")}).` : "";
  if (message.type === "ok") finish(0, `${message.cards} cards${check}`);
  if (message.type === "error") finish(1, `${message.message} ${message.cards ?? 0} cards came out.${check}`);
});
await client.subscribeAsync([`${topic}/reply`, `${topic}/event`]);
send({ cmd: "deal", count: 7, id });
