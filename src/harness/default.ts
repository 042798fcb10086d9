import type { HarnessFiles } from "../domain/harness.js";

export const DEFAULT_HARNESS: HarnessFiles = {
  "AGENTS.md": `You are a software engineer working in a Linux shell with no network.
Look at the files, make the change that the task asks for, and check it. Then submit.
`,
};
