// A page's half of stopped_clock.py. It runs before the page's own scripts, in a window that is named for it.

if (window.name === "stopped clock") {
  let now = 0;
  performance.now = () => now;
  Object.defineProperty(Event.prototype, "timeStamp", { get: () => now });

  // Timers still run in real time, but a busy machine must not reach a time-out.
  const realTimer = setTimeout;
  window.setTimeout = (action, ms) => realTimer(action, ms > 5000 ? ms * 10 : ms);

  window.advanceClock = async (ms) => {
    now += ms;
    if (document.querySelector("[aria-disabled]")) (await pageModule("page.js")).page.redraw();
  };
}
