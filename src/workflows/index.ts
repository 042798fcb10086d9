export { build } from "./build.js";
export { diagnosis } from "./diagnosis.js";
export { evaluation } from "./evaluation.js";
export { evolution } from "./evolution.js";
export { graderEvolution, graderRound } from "./grader.js";
export { measurement } from "./measurement.js";
export { mining } from "./mining.js";
export { candidate, selfUpdate } from "./optimizer.js";
export { qa } from "./qa.js";
