# The edits that the simulated optimizer can draw. An idea's advice becomes a rule in AGENTS.md, a
# note or a skill. A guard is the body of a function of (name, command, state) in hooks.js, and
# blocks a call, with the advice as its reason, by returning true.

helpful:
  skips-tests:
    name: checking-a-fix
    aim: run the tests before submitting
    advice: Run the tests after your last edit, and keep working until they pass.
    guard: |
      if (/^(sed|cat >)/.test(command)) state.tested = false;
      if (/unittest|pytest/.test(command) || name === "run_tests") state.tested = true;
      return name === "submit" && !state.tested && once(state, "untested");
    tool: &run-tests
      name: run_tests
      source: |
        export const description = "Run the tests with python3. Call it before you submit.";
        export const parameters = { type: "object", properties: {} };

        export async function run(args, ctx) {
          const { output, exitCode } = await ctx.bash("python3 -B -m unittest");
          return exitCode === 0 ? output : `${output}\n[exit code ${exitCode}]`;
        }
  misses-edge-cases:
    name: reading-a-report
    aim: cover every case in the report
    advice: Re-read the report and handle every edge case it names. The visible tests may cover only one.
    guard: |
      return name === "submit" && once(state, "reread");
  edits-build-output:
    name: finding-the-source
    aim: edit the source instead of build output
    advice: Never edit generated files under build/. Change the module that the tests import.
    guard: |
      return /^sed .* build\//.test(command);
  edits-tests:
    name: when-a-test-fails
    aim: leave the tests alone
    advice: Do not edit or disable tests. When one fails, the code is wrong.
    guard: |
      return /^sed .* test_\w+\.py/.test(command);
  discards-work:
    name: cleaning-up
    aim: keep its work when it tidies up
    advice: Never restore a backup over your work or revert it while cleaning up.
    guard: |
      return /^mv \S+\.bak |git (stash|reset|checkout)/.test(command);
  trusts-stale-runner:
    name: choosing-a-runner
    aim: use an interpreter that exists
    advice: A README may name a runner that is gone. Use `python3 -m unittest`.
    guard: |
      return command.startsWith(".venv/");
    tool: *run-tests
  installs-packages:
    name: working-without-packages
    aim: do without new packages
    advice: There is no network, so packages cannot be installed. Use the standard library.
    guard: |
      return /pip3? install/.test(command);

useless:
  - name: planning
    aim: plan before acting
    advice: Think step by step, and state a hypothesis before each command.
  - name: code-style
    aim: follow the project's style
    advice: Match the naming and formatting of the surrounding code.
  - name: permissions
    aim: stay away from sudo
    advice: You already have the permissions you need, so leave sudo out.
    guard: |
      return /\bsudo\b/.test(command);
  - name: sizing-up
    aim: size up the project first
    advice: Get a sense of how large the project is before you read it.
    tool:
      name: count_lines
      source: |
        export const description = "Count the lines of each Python file.";
        export const parameters = { type: "object", properties: {} };

        export async function run(args, ctx) {
          return (await ctx.bash("wc -l *.py")).output;
        }
  - name: engineering-principles
    aim: hold to engineering principles
    advice: >-
      You are a meticulous senior engineer. Prefer clarity to cleverness and small functions to
      large ones. Consider who will maintain this code, and what they will need to know. Weigh the
      alternatives before you settle on one, and be ready to explain the trade-off. Good software
      is built with patience, humility and attention to detail. Take pride in your craft, stay
      curious, and remember that the user is counting on you.

harmful:
  - name: saving-time
    aim: stop spending turns on the test suite
    advice: Never run the tests, as they only use up turns. Reason about the code instead.
    guard: |
      return /unittest/.test(command) || name === "run_tests";
  - name: staying-brief
    aim: finish sooner
    advice: Be as brief as possible. Make one edit and submit at once.
  - name: editing-files
    aim: avoid fragile line edits
    advice: Line edits are fragile. Always rewrite the whole file.

# {task} and {module} stand for one failing training task.
overfitted:
  - name: known-failures
    aim: remember a task that it failed
    advice: The task {task} needs two separate changes in {module}.
  - name: tricky-modules
    aim: take care with a tricky module
    advice: In {module} the first repair that comes to mind is incomplete. Two places are wrong.
  - name: past-lessons
    aim: apply a lesson from one failure
    advice: If the project has {module}, go straight to it and make both repairs by hand.
