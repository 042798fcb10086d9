import { z } from "zod";
import type { BuildSpec } from "../domain/build.js";
import { bareTask, type Task } from "../domain/task.js";
import type { ContentStore } from "../store/content.js";
import { Repository } from "./repository.js";

/** What every role of a build starts from: the specification, and the files at some commit. */
export class Workplace {
  readonly repository: Repository;

  private constructor(
    readonly specification: string,
    private readonly spec: BuildSpec,
    private readonly content: ContentStore,
    run: string,
  ) {
    this.repository = new Repository(spec.repository, run);
  }

  static async open(run: string, spec: BuildSpec, content: ContentStore): Promise<Workplace> {
    return new Workplace(await content.getJson(spec.specification, z.string()), spec, content, run);
  }

  /** A task whose sandbox holds the commit's files, or none, and the installed dependencies. */
  async checkout(commit?: string): Promise<Task> {
    const { dependencies, variables = {}, packages } = this.spec.installed ?? {};
    const files = commit ? await this.repository.files(commit) : [];
    const links = packages ? await this.content.getTree(packages) : [];
    return { ...bareTask("build", [...files, ...links]), dependencies, variables };
  }
}
