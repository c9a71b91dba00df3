import { expect, test } from "vitest";
import { BlockStrategy } from "../../proto/gen/tickwheel/v1/job.js";
import type { LocalAdmin } from "../support/local-admin.js";
import { EVERY_SECOND, range, START, startAdmin } from "./setup.js";

const spec = { handler: "work", schedule: EVERY_SECOND, blockStrategy: BlockStrategy.PARALLEL };

/** The apps of the runs that an outage has made late, in the order in which they were planned. */
async function plannedAfterOutage(local: LocalAdmin, seconds: number): Promise<number[]> {
  await local.crash();
  await local.advance(seconds);
  await local.resume();
  await local.advance(1);
  const late = local.database.db
    .selectFrom("run")
    .where("due_at", ">", START + 5000)
    .where("due_at", "<", START + seconds * 1000);
  return (await late.select("app_id").orderBy("id").execute()).map((run) => run.app_id);
}

test("many apps that are behind take turns that are large enough to share messages, and each gets all its runs", async () => {
  const local = await startAdmin();
  for (const index of range(1, 20)) {
    const { app } = await local.client.app.createApp({ name: `app${index}` });
    await Promise.all(range(1, 10).map(() => local.client.job.createJob({ app: app?.name, spec, start: true })));
  }
  const apps = await plannedAfterOutage(local, 36);
  expect(apps).toHaveLength(20 * 10 * 30);
  expect(new Set(apps.slice(0, 200)).size).toBe(1);
  expect(new Set(apps.slice(0, 20 * 250)).size).toBe(20);
});
