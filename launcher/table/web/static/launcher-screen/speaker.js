// Where a sound will be heard. Phones play every cue, but no spoken line. The speaker plays all but the winner's.

const ON_PHONES = "on phones that have Sound on, in the menu";
const WHY_NOT = { none: "No speaker is set up", unplugged: "No USB speaker is plugged in" };

export const noSpeaker = ({ speaker }) => WHY_NOT[speaker];

export function whereItPlays({ name, spoken }, screen) {
  if (name === "winner") return `It plays only ${ON_PHONES}.`;
  const silent = noSpeaker(screen) ?? (screen.settings?.volume === 0 && "The speaker's volume is off");
  if (!silent) return spoken ? "It plays on the speaker." : `It plays on the speaker, and ${ON_PHONES}.`;
  return spoken ? `${silent}, and phones don't speak, so it won't be heard yet.` : `${silent}, so it plays ${ON_PHONES}.`;
}
