import { createRequire } from "node:module";
import { join } from "node:path";
import { installFromNpm } from "../../peers/install.js";
import { named } from "../draws.js";
import type { Contender } from "../measure.js";
import type { Policy } from "../simulator.js";
import { Components, type Texts } from "./components.js";

const PACKAGE = "@ax-llm/ax";
const VERSION = "24.0.21";

type Example = { task: number };

/** The little of Ax that is used here. Its own types are not there until it is installed. */
type Ax = {
  AxMockAIService: new () => object;
  AxGEPA: new (
    settings: object,
  ) => {
    compile(
      program: object,
      examples: Example[],
      metric: () => number,
      options: object,
    ): Promise<{ optimizedProgram: { componentMap: Texts } }>;
  };
};

/** `settings` are arguments of `AxGEPA`. */
export async function startAx(settings: object): Promise<Contender> {
  const folder = await installFromNpm(`ax@${VERSION}`, [`${PACKAGE}@${VERSION}`]);
  const ax: Ax = createRequire(join(folder, "package.json"))(PACKAGE);

  const policy: Policy = async (simulator, budget) => {
    const components = new Components(simulator);
    const { train, validation, key } = simulator.world;
    const optimizer = new ax.AxGEPA({
      studentAI: new ax.AxMockAIService(),
      seed: named(key, "ax") >>> 0,
      // By default it drops validation tasks, and stops with most of the budget unspent.
      paretoSetSize: validation.length,
      numTrials: budget,
      earlyStoppingTrials: budget,
      ...settings,
    });
    const program = {
      getOptimizableComponents: () =>
        Object.entries(components.initial).map(([key, current]) => ({
          key,
          current,
          kind: "instruction",
        })),
    };
    const examples = (tasks: number[]): Example[] => tasks.map((task) => ({ task }));
    // The adapter does the scoring, so the metric is never asked.
    const { optimizedProgram } = await optimizer.compile(program, examples(train), () => 0, {
      validationExamples: examples(validation),
      maxMetricCalls: budget,
      gepaAdapter: adapterFor(components),
    });
    return components.harnessOf(optimizedProgram.componentMap);
  };
  return { policy };
}

function adapterFor(components: Components): object {
  return {
    evaluate: (batch: Example[], texts: Texts) => {
      const scores = components.evaluate(
        texts,
        batch.map(({ task }) => task),
      );
      return { outputs: scores, scores };
    },
    make_reflective_dataset: () => ({}),
    propose_new_texts: (texts: Texts, _: unknown, names: string[]) =>
      components.rewrite(texts, names),
  };
}
