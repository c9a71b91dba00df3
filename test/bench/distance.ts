import { Wire } from "../chaos/site/wire.js";
import { COMMIT } from "../chaos/stage.js";
import { isPostgres } from "../support/databases.js";

const [ROUND_TRIP_MS, COMMIT_MS] = [2, 5];
/** A write outside a transaction, which commits by itself. */
const RESERVES_IDS = /update ["`]?counter/;

/** The same database on loopback, as if it were in another zone and on network storage. */
export async function atDistance(url: string): Promise<{ url: string; close(): void }> {
  const distant = new URL(url);
  if (distant.hostname !== "127.0.0.1") throw new Error("--distant needs a database at 127.0.0.1.");
  const port = Number(distant.port) || (isPostgres(url) ? 5432 : 3306);
  const wire = await Wire.to(() => [port]);
  wire.delayMs = ROUND_TRIP_MS;
  wire.tap = (data, line) => {
    const commits =
      COMMIT.test(data.subarray(-7).toString("latin1")) || RESERVES_IDS.test(data.toString("latin1", 0, 30));
    line.extraDelayMs = commits ? COMMIT_MS : 0;
  };
  distant.port = String(wire.port);
  return { url: distant.href, close: () => wire.close() };
}
