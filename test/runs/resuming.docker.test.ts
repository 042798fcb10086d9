import { afterAll, it } from "vitest";
import { createProject } from "../support/project.js";
import { pauseAndKill } from "./resuming.js";

const project = createProject("docker");
afterAll(() => project.dispose());

it("an episode on Docker goes on in the state that its model was told of", () =>
  pauseAndKill(project, ["folder", "installed", "server", "shell", "flaky"]));
