// The browser's Back button. Each step into the page has one entry in the browser's history.
// The entry is made with the step, and never in answer to Back: browsers skip an entry that was made so.

const entry = () => history.state?.depth ?? 0;

let depth = 0; // how many steps the page is from its first screen
let stepBack;
let travelling = false; // the page itself is taking the browser back
let stepsUnderWay = 0;

export const historyIsInStep = () => !travelling && !stepsUnderWay;

// `oneStepBack()` resolves once the page has been drawn again.
export function keepHistoryInStep(steps, oneStepBack) {
  [depth, stepBack] = [steps, oneStepBack];
  catchUp();
}

function catchUp() {
  if (!historyIsInStep()) return;
  for (let at = entry(); at < depth; at++) history.pushState({ depth: at + 1 }, "");
  travelling = entry() > depth;
  if (travelling) history.go(depth - entry());
}

addEventListener("popstate", async () => {
  const steps = travelling ? 0 : depth - entry() - stepsUnderWay;
  travelling = false;
  for (let step = 0; step < steps; step++) {
    stepsUnderWay += 1;
    try {
      await stepBack();
    } finally {
      stepsUnderWay -= 1;
    }
  }
  catchUp();
});
