// How much room there is. It is measured in rem, so larger text counts as a smaller screen, just as zoom does.
// The style sheets go by the words in the root's `data-room`.

const root = document.documentElement;

export const room = measure();

function measure() {
  const rem = parseFloat(getComputedStyle(root).fontSize);
  const [width, height] = [root.clientWidth / rem, root.clientHeight / rem];
  const sideways = width >= 34 && height >= 17 && width > height * 1.1;
  const upright = !sideways && width >= 19 && height >= 33;
  const large = Math.min(width, height) >= 28 && Math.max(width, height) >= 42;
  const tall = height >= (sideways ? 20 : 39) && width >= 19;
  // How many players fit with their cards under them. With more, a tap on the player shows the cards.
  const seats = sideways ? width >= 40 && (height - 4) / (large ? 7.4 : 6.2) : upright && (tall ? 3 : 2);
  return {
    looks: { sideways, upright, scrolling: !sideways && !upright, narrow: width < 19, tall, large },
    seatsWithCards: Math.min(5, Math.floor(seats)),
  };
}

// Calls `changed()` when the screen turns, or its size or its text's size changes enough to matter.
export function watchRoom(changed) {
  const mark = () => (root.dataset.room = Object.keys(room.looks).filter((look) => room.looks[look]).join(" "));
  const look = () => {
    const now = measure();
    if (JSON.stringify(now) === JSON.stringify(room)) return;
    Object.assign(room, now);
    mark();
    changed();
  };
  mark();
  addEventListener("resize", look);
  new ResizeObserver(look).observe(document.getElementById("one-rem"));
}
