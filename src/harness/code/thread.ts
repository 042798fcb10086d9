import releaseVariant from "@jitl/quickjs-wasmfile-release-sync";
import {
  newQuickJSWASMModuleFromVariant,
  newVariant,
  type QuickJSContext,
  type QuickJSHandle,
  type QuickJSSyncVariant,
  type QuickJSWASMModule,
  Scope,
} from "quickjs-emscripten-core";
import { messageOf } from "../../domain/errors.js";
import { DRIVER } from "./driver.js";
import { CODE_LIMITS, type Evaluation, type Invocation } from "./protocol.js";

declare const WebAssembly: { Memory: new (limits: { initial: number; maximum: number }) => never };

const WASM_PAGES_PER_MB = 16;
const INITIAL_MEMORY_MB = 16;
const STACK_BYTES = 512 * 1024;
/** QuickJS calls its interrupt handler once in this many operations. */
const OPERATIONS_PER_INTERRUPT = 10_000;

class LimitReached extends Error {}

let engine: Promise<QuickJSWASMModule> | undefined;

function startEngine(): Promise<QuickJSWASMModule> {
  // The cap is on the WebAssembly memory itself, so it holds whatever QuickJS's own count misses.
  const wasmMemory = new WebAssembly.Memory({
    initial: INITIAL_MEMORY_MB * WASM_PAGES_PER_MB,
    maximum: CODE_LIMITS.memoryMb * WASM_PAGES_PER_MB,
  });
  const variant = releaseVariant as unknown as QuickJSSyncVariant;
  return newQuickJSWASMModuleFromVariant(newVariant(variant, { wasmMemory }));
}

/** Runs in a worker thread, so that code which never yields cannot stall heartbeats. */
export default async function evaluateInThread(invocation: Invocation): Promise<unknown> {
  engine ??= startEngine();
  const runtime = (await engine).newRuntime();
  let interrupts = 0;
  const outOfTime = (): boolean => interrupts * OPERATIONS_PER_INTERRUPT > CODE_LIMITS.operations;
  runtime.setMaxStackSize(STACK_BYTES);
  runtime.setInterruptHandler(() => {
    interrupts += 1;
    return outOfTime();
  });
  try {
    const context = runtime.newContext();
    const outcome = Scope.withScope((scope) => drive(context, scope, invocation));
    if (outOfTime()) throw new LimitReached();
    context.dispose();
    runtime.dispose();
    return JSON.parse(outcome);
  } catch (error) {
    // An engine that ran out of memory or stack is not to be trusted with the next call.
    engine = undefined;
    return describeFailure(error, outOfTime());
  }
}

function drive(context: QuickJSContext, scope: Scope, invocation: Invocation): string {
  const { file, source, ...input } = invocation;
  const raise = (thrown: QuickJSHandle): never => {
    throw new Error(describeThrown(context.dump(thrown)));
  };
  const keep = (result: ReturnType<QuickJSContext["evalCode"]>): QuickJSHandle =>
    result.error ? raise(result.error) : scope.manage(result.value);

  const build = keep(context.evalCode(DRIVER, "pawl", { type: "global" }));
  const json = scope.manage(context.newString(JSON.stringify(input)));
  const driver = keep(context.callFunction(build, context.undefined, json));
  const exports = keep(context.evalCode(source, file, { type: "module" }));
  const call = keep(context.callMethod(driver, "call", [exports]));
  const jobs = context.runtime.executePendingJobs();
  if (jobs.error) raise(jobs.error);

  const state = context.getPromiseState(call);
  if (state.type === "rejected") raise(state.error);
  if (state.type === "fulfilled") state.value.dispose();
  const outcome = context.getString(keep(context.callMethod(driver, "outcome", [])));
  if (outcome === "") throw new LimitReached("it awaits a promise that never settles");
  if (outcome.length > CODE_LIMITS.resultCharacters) {
    throw new LimitReached(`its result is over ${CODE_LIMITS.resultCharacters} characters`);
  }
  return outcome;
}

function describeThrown(thrown: unknown): string {
  // With no memory left even for an error object, QuickJS throws null.
  if (thrown === null || thrown === "") return "out of memory";
  if (typeof thrown !== "object" || !("message" in thrown)) return String(thrown);
  const { name, message, stack } = thrown as Record<string, unknown>;
  const place = /[^\s(]+\.js:\d+/.exec(String(stack))?.[0];
  return `${name}: ${message}${place ? ` (${place})` : ""}`;
}

function describeFailure(error: unknown, outOfTime: boolean): Evaluation {
  const message = messageOf(error).slice(0, 1000);
  const limit = (what: string): Evaluation => ({
    kind: "failed",
    failure: { kind: "limit", message: what },
  });
  if (outOfTime) return limit(`it ran past ${CODE_LIMITS.operations / 1e6} million operations`);
  if (/out of memory|string too long|memory access out of bounds/.test(message)) {
    return limit(`it used over ${CODE_LIMITS.memoryMb} MB of memory`);
  }
  if (error instanceof LimitReached) return limit(message);
  return { kind: "failed", failure: { kind: "error", message } };
}
