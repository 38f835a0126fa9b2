// Which screen shows under the instruction.
//
// A screen is a function of the match. It gives its `body`, and the big buttons for the `dock`. One that was
// stepped into also gives its `depth`, and `back()` for one step out. It may have an instruction of its own, `says`,
// and in that a `scene` in place of the launcher's picture.

import { betweenRounds, won } from "./between.js";
import { count } from "./count.js";
import { dealing, playing } from "./playing.js";
import { firstMatch } from "./setup.js";

export function screenFor(match) {
  if (!match) return firstMatch;
  if (match.winner !== null) return won;
  if (match.counting) return count;
  return { shuffle: betweenRounds, deal: dealing, play: playing }[match.stage];
}
