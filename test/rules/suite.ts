import { afterAll, describe } from "vitest";
import { createProject } from "../support/project.js";
import { testAuthority } from "./authority.js";
import { testBrokenSystem } from "./broken-system.js";
import { testOwnGrade } from "./own-grade.js";
import { testSealedSplits } from "./sealed-splits.js";

/** The rules that always hold, through the whole product, on one kind of sandbox. */
export function testRules(kind) {
  const project = createProject(kind);
  afterAll(() => project.dispose());

  describe(`${kind}: a broken system is not a failed task`, () => testBrokenSystem(project));
  describe(`${kind}: splits are sealed`, () => testSealedSplits(project));
  describe(`${kind}: a model's code never has Pawl's authority`, () => testAuthority(project));
  describe(`${kind}: the agent cannot write its own grade`, () => testOwnGrade(project));
}
