// A fault's cure, step by step. The style sheet knows which steps have a picture, by their words.

import { h } from "./dom.js";

export const cureSteps = (steps) => h("ol.steps", steps.map((step) => h("li", { "data-step": step }, step, " ")));
