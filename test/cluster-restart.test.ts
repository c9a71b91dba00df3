import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, it } from "vitest";
import { endings } from "./chaos/figures.js";
import { Random } from "./chaos/random.js";
import { playRound, untilCaughtUp } from "./chaos/round.js";
import { timeAfter } from "./chaos/workload.js";
import { hasDatabase, scratchDatabase } from "./support/databases.js";

describe.concurrent.each(["sqlite", "mariadb", "postgres"] as const)("a lone admin on %s", (kind) => {
  it.skipIf(!hasDatabase(kind))(
    "starts every scheduled time exactly once, however often it is killed",
    async ({ onTestFinished }) => {
      const database = await scratchDatabase(kind);
      onTestFinished(() => database.drop());
      const site = { admins: 1, executors: 2, httpExecutors: 0, leaseMs: 30_000, database };
      // On a busy machine the restarts add up to more than the default minute.
      const workload = { rate: 60, mixed: false, http: false, surgeJobs: 0, maxLateness: { seconds: 600 } };
      const random = new Random(kind);
      const { breaches, evidence, timesDue } = await playRound({ seed: kind, site, workload }, async (scene) => {
        for (let kills = 0; kills < 5; kills++) {
          await sleep(random.between(0, 2500));
          await scene.site.admins[0]?.member.restart("SIGKILL", random.between(0, 1000));
        }
        await untilCaughtUp(scene);
      });

      expect(breaches).toEqual({});
      expect(timesDue).toBeGreaterThan(300);
      expect(Object.keys(endings(evidence)).filter((ending) => ending !== "CANCELLED JOB_STOPPED")).toEqual([
        "SUCCEEDED",
      ]);
      // The checker would take a cancellation by the last stop for an account. Before it, only starts count here.
      const started = new Set(evidence.starts.map(({ jobId, scheduledAt }) => `${jobId} ${scheduledAt}`));
      for (const job of evidence.jobs) {
        const last = Math.max(...evidence.starts.filter(({ jobId }) => jobId === job.id).map((run) => run.scheduledAt));
        for (let time = timeAfter(job, job.changes[0]?.answeredAt ?? 0); time <= last; time += 1000)
          expect(started).toContain(`${job.id} ${time}`);
      }
    },
    300_000,
  );
});
