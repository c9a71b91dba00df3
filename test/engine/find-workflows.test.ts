import { describe, expect, test } from "vitest";
import { DATABASE_KINDS, hasDatabase } from "../support/databases.js";
import { step } from "./flow-setup.js";
import { startAdmin } from "./setup.js";

describe.each(DATABASE_KINDS)("on %s", (kind) => {
  test.skipIf(!hasDatabase(kind))("jobs are listed by being workflows, and by their ids", async () => {
    const local = await startAdmin({}, kind);
    const plain = await local.job({});
    const script = { language: "SCRIPT_LANGUAGE_SHELL", source: "true" } as const;
    const lookalike = await local.job({ handler: "", script, name: "workflow", param: '{"workflow":{}}' });
    const flow = await local.job({ workflow: { steps: [step("a", plain)] } });
    const found = async (filter: object) => (await local.client.job.listJobs(filter)).jobs.map(({ id }) => id);
    expect(await found({ workflows: true })).toEqual([flow.id]);
    expect(await found({ ids: [plain.id, lookalike.id, 987654] })).toEqual([lookalike.id, plain.id]);
  });
});
