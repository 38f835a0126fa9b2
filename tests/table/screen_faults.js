// What is wrong with the screen on show, in words. It measures for itself, and knows nothing of the page's layouts.

window.screenFaults = ({ mayScroll = false, fromAMetre = false } = {}) => {
  const faults = [], root = document.documentElement;
  const sheet = document.querySelector("dialog[open]"), top = sheet ?? document.body;
  const rem = parseFloat(getComputedStyle(root).fontSize);
  const size = (node) => parseFloat(getComputedStyle(node).fontSize);
  const all = (selector) => [...top.querySelectorAll(selector)].filter((node) => node.getClientRects().length && !node.closest(".spoken"));
  const check = (selector, fault, isFaulty) => all(selector).filter(isFaulty).forEach((node) => faults.push(`${fault}: ${node.textContent}`));
  const hasWords = (node) => [...node.childNodes].some((child) => child.data?.trim());
  const inView = (node) => {
    const box = node.getBoundingClientRect(), frame = (node.closest("main, .sheet > .stack, #stage") ?? root).getBoundingClientRect();
    return box.top >= Math.max(0, frame.top) - 1 && box.bottom <= Math.min(root.clientHeight, frame.bottom) + 1;
  };
  // axe leaves out words on a gradient. Here that is only ever a corner or an edge, over a plain colour.
  const contrast = (node) => {
    const linear = (part) => (part <= 0.04045 ? part / 12.92 : ((part + 0.055) / 1.055) ** 2.4);
    const light = (colour) => colour.match(/[\d.]+/g).slice(0, 3)
      .reduce((sum, part, n) => sum + linear(part / 255) * [0.2126, 0.7152, 0.0722][n], 0.05);
    let under = node;
    while (!getComputedStyle(under).backgroundColor.startsWith("rgb(")) under = under.parentElement;
    const ratio = light(getComputedStyle(node).color) / light(getComputedStyle(under).backgroundColor);
    return Math.max(ratio, 1 / ratio);
  };

  if (root.scrollWidth > root.clientWidth) faults.push("it scrolls sideways");
  check("main, #stage, #sheet-frame, .sheet > .stack", "scrolls sideways", (node) => node.scrollWidth > node.clientWidth + 1);
  check("main, .sheet > .stack", "squeezed", (node) => node.clientHeight < Math.min(node.scrollHeight - 1, 5 * rem));
  check("button", "spills", (node) => node.scrollWidth > node.clientWidth + 1);
  check("button, input:not([type=file])", "small", (node) => Math.min(node.offsetWidth, node.offsetHeight) < 2.7 * rem);
  check("*", "small print", (node) => hasWords(node) && size(node) < 0.745 * rem);
  check("*", "faint", (node) => hasWords(node) && contrast(node) < 4.5);
  if (mayScroll) return faults;

  if (root.scrollHeight > root.clientHeight) faults.push("the whole page scrolls");
  check(sheet ? "h3, .foot button, .keys" : "#prompt, #answers button, #dock button", "out of view", (node) => !inView(node));
  // A phone's list may give way to a cure's pictures.
  if (fromAMetre || !top.querySelector("#prompt .steps")) check("main .tile", "needs scrolling", (node) => !inView(node));
  // A tablet's px is about 0.19 mm. At 33 px, capitals are 4.5 mm high, which is 15 minutes of arc at a metre.
  if (fromAMetre) check("#prompt h2, main .name strong, main .score", "too small from a metre", (node) => size(node) < 33);
  return faults;
};
