import { spawn } from "node:child_process";
import { createInterface } from "node:readline";
import { packagePath } from "../../../src/system/paths.js";
import { installPeer } from "../../peers/install.js";
import type { Contender } from "../measure.js";
import type { Policy } from "../simulator.js";
import { Components, type Texts } from "./components.js";

const PACKAGE = "gepa==0.1.4";

type Request =
  | { kind: "evaluate"; candidate: Texts; tasks: number[] }
  | { kind: "propose"; candidate: Texts; components: string[] }
  | { kind: "selected"; candidate: Texts };

/** `settings` are arguments of `gepa.optimize`. One Python process serves all the seeds. */
export async function startGepa(settings: object): Promise<Contender> {
  const environment = await installPeer({ name: PACKAGE.replace("==", "-"), pip: [PACKAGE] });
  const python = spawn(`${environment}/bin/python`, [packagePath("bench/peers/gepa_search.py")], {
    stdio: ["pipe", "pipe", "inherit"],
    // GEPA iterates over sets of names, whose order would otherwise differ from run to run.
    env: { ...process.env, PYTHONHASHSEED: "0" },
  });
  const lines = createInterface(python.stdout)[Symbol.asyncIterator]();
  const exchange = async (message: unknown): Promise<Request> => {
    python.stdin.write(`${JSON.stringify(message)}\n`);
    const { done, value } = await lines.next();
    if (done) throw new Error("GEPA ended before it selected a harness.");
    return JSON.parse(value);
  };

  const policy: Policy = async (simulator, budget) => {
    const components = new Components(simulator);
    const { train, validation, seed } = simulator.world;
    let request = await exchange({
      seed_candidate: components.initial,
      trainset: train,
      valset: validation,
      max_metric_calls: budget,
      seed,
      ...settings,
    });
    while (request.kind !== "selected") {
      request = await exchange(
        request.kind === "evaluate"
          ? components.evaluate(request.candidate, request.tasks)
          : components.rewrite(request.candidate, request.components),
      );
    }
    return components.harnessOf(request.candidate);
  };
  return { policy, close: () => python.stdin.end() };
}
