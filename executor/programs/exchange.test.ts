import { afterEach, expect, test, vi } from "vitest";
import { commandHandler, type RunContext, runHandler } from "../index.js";

afterEach(() => vi.unstubAllEnvs());

function command(source: string, given: Partial<RunContext> = {}) {
  return runHandler((run) => commandHandler()({ ...run, ...given, param: `sh -c '${source}'` }));
}

async function split(list: string) {
  const items: string[] = [];
  const part = { stage: "STAGE_SPLIT", addItems: async (_: number, more: string[]) => void items.push(...more) };
  const { message } = await command(`printf "${list}" > "$TICKWHEEL_ITEMS_FILE"`, { part: part as never });
  return { message, items: items.map((item) => JSON.parse(item)) };
}

test("a list of items is the same whichever system wrote it, and must be UTF-8", async () => {
  const items = ["007", "a b", "é"];
  for (const list of ["007\\na b\\né\\n", "\\357\\273\\277007\\r\\n\\r\\na b\\r\\n \\r\\né", "007\\ra b\\ré\\r"])
    expect(await split(list)).toEqual({ message: "3 items", items });
  expect(await split("")).toEqual({ message: "0 items", items: [] });
  expect((await split("a\\n\\351\\n")).message).toContain("Line 2 of the list of items is not UTF-8");
});

test("the last run gets each output on one line, with all of its digits", async () => {
  const task = { index: 0, item: '"a"', state: "TASK_STATE_SUCCEEDED", output: "[\r\n12345678901234567890]" };
  const part = { stage: "STAGE_REDUCE", readOutputs: async () => ({ tasks: [task], nextPageToken: "" }) };
  const { log } = await command('cat "$TICKWHEEL_RESULTS_FILE"', { part: part as never });
  expect(log).toBe('{"index":0,"item":"a","succeeded":true,"output":[  12345678901234567890]}\n');
});

test("without a temporary folder a command still runs, unless it has inputs to read", async () => {
  vi.stubEnv("TMPDIR", `${process.execPath}/no-folder`);
  expect((await command("true")).outcome).toBe("succeeded");
  expect((await command("true", { inputs: { first: 1 } })).message).toContain("give the executor a TMPDIR");
});
