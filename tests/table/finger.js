// What the tests run inside a page. Waiting here is much quicker than asking again from outside.

// One of the page's own modules, from the script that they are joined in.
window.pageModule = async (path) => (await import(document.querySelector("script[type=module]").src)).modules[path];

window.finger = {
  REACH_MS: 650, // from one tap to the next

  async until(find, what) {
    for (const ends = Date.now() + 20000; Date.now() < ends; ) {
      const found = find();
      if (found) return found;
      await new Promise((done) => setTimeout(done, 4));
    }
    throw new Error(`No ${what} in: ${document.body.innerText}`);
  },

  // A button, by its words, by one line of them, or by the player on it. An open sheet covers the rest.
  button(name, kind = "button:enabled:not([aria-disabled])") {
    const buttons = () => [...(document.querySelector("dialog[open]") ?? document).querySelectorAll(kind)];
    const fits = (node) => [node.getAttribute("aria-label") ?? node.textContent, node.dataset.player].includes(name);
    const hasTheLine = (node) => !node.matches("[aria-label]") && [...node.children].some((line) => line.textContent === name);
    return this.until(() => buttons().find(fits) ?? buttons().find(hasTheLine), `button "${name}"`);
  },

  // On a stopped clock: let time pass until the button works, and aim. Gives the seconds that passed too.
  async reach(name) {
    await this.catchUp();
    await this.button(name, "button:enabled");
    let ms = 0;
    do {
      await advanceClock(this.REACH_MS);
      ms += this.REACH_MS;
    } while ((await this.button(name, "button:enabled")).matches("[aria-disabled]") && ms < 5000);
    return [...await this.aim(name), ms / 1000];
  },

  async aim(name) {
    const node = await this.button(name);
    node.scrollIntoView({ block: "nearest", inline: "nearest" });
    const box = node.getBoundingClientRect(), x = box.x + box.width / 2, y = box.y + box.height / 2;
    if (!node.contains(document.elementFromPoint(x, y))) throw new Error(`Something covers "${name}".`);
    return [x, y, node.dataset.control];
  },

  // Until the page shows all that the table knows.
  async catchUp() {
    const { page } = await pageModule("page.js");
    if (!navigator.onLine) return;
    const { serial } = await (await fetch("/state")).json();
    await this.until(() => page.connected && page.state.serial >= serial, "news");
  },

  // Taps whatever is at the spot now, `times` times, with no chance for the table to answer in between.
  tapAt(x, y, times) {
    for (let n = 0; n < times; n++) {
      const under = document.elementFromPoint(x, y);
      const click = new MouseEvent("click", { bubbles: true, cancelable: true, detail: 1, clientX: x, clientY: y });
      if (!under.closest(":disabled")) under.dispatchEvent(click);
    }
  },

  // The page's word about a tap, if it has one. Reading it clears it.
  async word() {
    const text = document.querySelector("#toast p")?.textContent ?? "";
    (await pageModule("page.js")).dropToasts(() => true);
    return text;
  },

  async settle() {
    const { historyIsInStep } = await pageModule("back-button.js");
    await this.until(() => !document.body.matches(".sending") && historyIsInStep(), "answer");
  },

  async shows(text, part) {
    await this.until(() => document.querySelector(part)?.textContent.includes(text), `"${text}" in ${part}`);
  },
};
