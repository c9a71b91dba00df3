import { describe, expect, it, onTestFinished } from "vitest";
import { hasDatabase, scratchDatabase } from "../test/support/databases.js";
import { openRow } from "../test/support/stored-runs.js";
import { deleteMany, insertMany } from "./batch.js";
import { openDatabase } from "./database.js";
import { lockFreePartitions, lockPartitions } from "./partitions.js";

describe.for(["mariadb", "mysql", "postgres"] as const)("on %s", (kind) => {
  it.skipIf(!hasDatabase(kind))("one admin's commit does not wait for another's open transaction", async () => {
    const scratch = await scratchDatabase(kind);
    const database = await openDatabase(scratch);
    onTestFinished(() => database.close().then(() => scratch.drop()));
    const mine = Array.from({ length: 31 }, (_, index) => index + 1);
    const listed = (ids: number[]) => ids.map(openRow);
    await insertMany(database, "open_run", listed(mine));

    await database.transaction(async (frozen) => {
      await lockPartitions(frozen, [0]);
      await insertMany(frozen, "open_run", listed([100]));
      await database.transaction(async (trx) => {
        await lockPartitions(trx, mine);
        await deleteMany(trx, "open_run", "run_id", mine);
        expect((await lockFreePartitions(trx, [0, 1])).map(({ id }) => id)).toEqual([1]);
      });
    });
    expect(await database.db.selectFrom("open_run").selectAll().execute()).toEqual(listed([100]));
  });
});
