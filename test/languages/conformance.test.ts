import { spawnSync } from "node:child_process";
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, describe, expect, test } from "vitest";
import { CHECKS } from "../../cli/conformance/suite.js";
import { available } from "../support/outside.js";
import { runCli, startCli, stopProcesses, temporaryFolder } from "../support/processes.js";
import { EXAMPLES, EXAMPLES_BUILT, helloWorld, LANGUAGES, QUICK_START } from "./executors.js";

const LIMIT_MS = 300_000;
const examplesBuilt = available("The examples' tools (TICKWHEEL_TEST_EXAMPLES)", EXAMPLES_BUILT);

afterAll(stopProcesses);

describe.concurrent("the hello world passes every check", () => {
  for (const language of LANGUAGES)
    test.skipIf(language !== "node" && !examplesBuilt)(language, { timeout: LIMIT_MS }, async ({ expect }) => {
      const args = ["conformance", "--patience", "1m", "--", ...helloWorld(language)];
      const { code, stdout } = await runCli(args, { env: QUICK_START });
      expect(stdout).toContain(`${CHECKS.length} passed, 0 failed, 0 skipped`);
      expect(code).toBe(0);
    });
});

/** The check, the Python example's file, a right piece of it, a wrong one, and what the check must then say. */
const FAULTS: [string, string, string, string, RegExp][] = [
  ["register", "runner", "str(uuid.uuid4())", '"me"', /instance_id "me" is not 8 to 64/],
  ["labels", "settings", '.split(",") if', ".split() if", /lacks the labels gpu and zone=a/],
  ["heartbeat", "runner", "// 1_000_000", "// 1_000", /Its clock moved by|are not the same/],
  [
    "reconnect",
    "executor",
    "if registered:",
    "self._runner.instance_id += 'x'\n            if registered:",
    /another instance_id/,
  ],
  ["go-away", "executor", 'HasField("go_away")', 'HasField("kill")', /for a new stream/],
  ["silence", "executor", "silence_limit_ms / 1000", "silence_limit_ms", /silent stream to be cancelled/],
  ["frozen-admin", "executor", "QUICK_ATTEMPTS = 3", "QUICK_ATTEMPTS = 0", /unanswered stream to be cancelled/],
  [
    "unknown-message",
    "runner",
    'case "kill":',
    'case None:\n                raise ValueError\n            case "kill":',
    /exited with code 1/,
  ],
  ["success", "run", "time.time_ns() // 1_000_000", "int(time.time())", /not milliseconds since 1970/],
  [
    "failure",
    "run",
    'OUTCOME_FAILED, "".join',
    'OUTCOME_SUCCEEDED, "".join',
    /ended as OUTCOME_SUCCEEDED .* not as OUTCOME_FAILED/,
  ],
  ["outputs", "run", "output=self.output if", "output=None if", /not its inputs/],
  ["scripts", "runner", "get(trigger.handler)", 'get(trigger.handler or "hello")', /ended as OUTCOME_SUCCEEDED/],
  ["concurrency", "runner", "daemon=True).start()", "daemon=True).run()", /for the reply to question/],
  ["timeout", "runner", "timeout_ms / 1000", "timeout_ms / 1000_000", /ended as OUTCOME_TIMED_OUT/],
  ["kill", "runner", "OUTCOME_CANCELLED", "OUTCOME_FAILED", /not as OUTCOME_CANCELLED/],
  ["overdue", "run", "not self.returned", "False", /as over while its handler ran/],
  ["idle", "runner", "job_id not in running", "job_id in running", /running handler was idle/],
  ["log", "run", "next_cursor=end", "next_cursor=0", /repeats the page before/],
  ["refusal", "runner", "clock_ms() > batch.start_by_clock_ms", "False", /was past its start-by time/],
  ["resent-trigger", "runner", "trigger.run_id in self.held", "False", /a second time/],
  ["held-runs", "runner", "held_run_ids=list(self.held), ", "", /ready lacks run \d+, which is running/],
  [
    "kept-results",
    "runner",
    "values():\n            self._deliver(run)",
    "values():\n            pass",
    /for the result of run/,
  ],
  ["large-results", "runner", "results=[run.result]", "results=[run.result] * 150", /at most 4 MiB/],
  ["drain", "runner", ", draining=self.draining", "", /does not say draining/],
  ["mutual-tls", "settings", "credentials(ca, key, cert)", "credentials(ca)", /for a call of SessionService/],
];

describe.skipIf(!examplesBuilt).concurrent("a broken executor fails", () => {
  test("each check has a fault to find", ({ expect }) => {
    expect(FAULTS.map(([name]) => name)).toEqual(CHECKS.map(({ name }) => name));
  });

  test.for(FAULTS)("%s", { timeout: LIMIT_MS }, async ([name, module, right, wrong, said], { expect }) => {
    const [python, copy] = [join(EXAMPLES, "python"), temporaryFolder()];
    for (const part of ["hello.py", "tickwheel_executor"])
      cpSync(join(python, part), join(copy, part), { recursive: true });
    const file = join(copy, "tickwheel_executor", `${module}.py`);
    const source = readFileSync(file, "utf8");
    expect(source).toContain(right);
    writeFileSync(file, source.replaceAll(right, wrong));
    // Only a fault that shows as nothing happening has to be waited out.
    const patience = said.source.match(/^for |cancelled/) ? "5s" : "1m";
    const command = [join(python, "build/venv/bin/python"), join(copy, "hello.py")];
    const args = ["conformance", "--only", name, "--patience", patience, "--", ...command];
    const { code, stdout } = await runCli(args, { env: { PYTHONPATH: join(python, "build/gen") } });
    expect(stdout).toMatch(new RegExp(`^FAIL  ${name}\n +Seen: .*(${said.source}).*\n +Rule: .+\n +Why: .+`));
    expect(code).toBe(1);
  });
});

describe("the command", () => {
  test("shows the output of a program that exits, and spares it the other checks", async () => {
    const { code, stdout } = await runCli(["conformance", "sh", "-c", "echo no such module >&2; exit 3"]);
    expect(stdout).toMatch(/exited with code 3 while the admin waited for a connection[\s\S]*Output: no such module/);
    expect([code, stdout]).toEqual([1, expect.stringContaining(`0 passed, 1 failed, ${CHECKS.length - 1} skipped`)]);
  });

  test.each([
    [[], 2, /Give the command/],
    [["--only", "nothing", "--", "true"], 2, /The checks are register, /],
    [["--", "./no-such-program"], 1, /Cannot start \.\/no-such-program \(ENOENT\)/],
  ])("refuses %j", async (args, code, said) => {
    expect(await runCli(["conformance", ...args])).toMatchObject({ code, stderr: expect.stringMatching(said) });
  });

  test("takes the executor along when it is interrupted", async () => {
    const pidFile = join(temporaryFolder(), "pid");
    const cli = startCli(["conformance", "--", "sh", "-c", 'echo $$ >"$0"; exec sleep 600', pidFile]);
    await expect.poll(() => readFileSync(pidFile, "utf8"), { timeout: 50_000 }).toMatch(/\n/);
    expect(await cli.stop("SIGINT")).toBe(130);
    const state = () => spawnSync("ps", ["-o", "stat=", "-p", readFileSync(pidFile, "utf8").trim()]).stdout.toString();
    await expect.poll(state, { timeout: 50_000 }).toMatch(/^(Z.*\n)?$/);
  });

  test("has each of its checks in the manual", () => {
    const manual = readFileSync("docs/protocol.md", "utf8");
    expect(CHECKS.filter(({ name }) => !manual.includes(`\`${name}\``))).toEqual([]);
  });
});
