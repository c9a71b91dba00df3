import { mkdirSync } from "node:fs";
import { join, resolve } from "node:path";
import { type Dialect, SqliteAdapter, SqliteIntrospector, SqliteQueryCompiler, sql } from "kysely";
import type { DatabaseOptions } from "../database.js";
import { DatabaseRefused } from "../errors.js";
import type { Adapter, Phrases } from "../store.js";
import { COMMON_TEXT_PHRASES, incrementReturning } from "./common.js";
import { deleteMany, insertMany, updateMany } from "./sqlite-batches.js";
import { SqliteDriver } from "./sqlite-driver.js";
import { SqliteThread } from "./sqlite-thread.js";

export async function openSqlite({ directory, visiting, now = Date.now }: DatabaseOptions): Promise<Adapter> {
  const folder = resolve(directory);
  const [writer, reader] = await connect(folder, visiting);
  const driver = new SqliteDriver(writer, reader);
  const dialect: Dialect = {
    createDriver: () => driver,
    createAdapter: () => new SqliteAdapter(),
    createQueryCompiler: () => new SqliteQueryCompiler(),
    createIntrospector: (db) => new SqliteIntrospector(db),
  };
  return {
    name: "sqlite",
    exclusive: true,
    dialect,
    migrationDialect: dialect,
    locksRows: false,
    types: { id: "integer", integer: "integer", shortText: (length) => `varchar(${length})`, longText: "text" },
    finishTable: (table, { keyed }) => (keyed ? table.modifyEnd(sql`without rowid`) : table),
    phrases: PHRASES,
    now: async () => now(),
    increment: incrementReturning,
    exclusively: (_db, _name, work) => work(),
    // The admin sets its durability itself.
    durability: async () => [],
    insertMany,
    updateMany,
    deleteMany,
    async close() {
      await reader.close();
      await driver.turns.run(() => writer.close());
    },
  };
}

const PHRASES: Phrases = {
  through: (table, alias, index) => `${table} as ${alias} ${index ? `indexed by ${index}` : "not indexed"}`,
  thenJoin: (source, _alias, on) => `cross join ${source} on ${on}`,
  locked: (table, where) => `${table} where ${where}`,
  deleteFrom: (source) => `delete from ${source}`,
  ...COMMON_TEXT_PHRASES,
};

async function connect(folder: string, visiting = false): Promise<[SqliteThread, SqliteThread]> {
  const threads: SqliteThread[] = [];
  try {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    const file = join(folder, "tickwheel.db");
    const [writer, reader] = [new SqliteThread(file), new SqliteThread(file)];
    threads.push(writer, reader);
    if (!visiting) await claim(reader, folder);
    for (const thread of threads) await thread.execute("pragma busy_timeout = 5000");
    await writer.execute("pragma journal_mode = wal");
    await writer.execute("pragma synchronous = full");
    await writer.execute("pragma cache_size = -32000");
    // Fewer checkpoints write a page that keeps changing fewer times. Commits are as durable either way.
    await writer.execute("pragma wal_autocheckpoint = 8000");
    return [writer, reader];
  } catch (error) {
    await Promise.all(threads.map((thread) => thread.close()));
    if (error instanceof DatabaseRefused) throw error;
    throw new DatabaseRefused(
      "DATA_FOLDER_UNUSABLE",
      `The data folder ${folder} cannot be used (${(error as Error).message}): give --data a folder that you can write to.`,
    );
  }
}

/** Holds a lock on a file of its own, which the system frees however the process ends. */
async function claim(thread: SqliteThread, folder: string): Promise<void> {
  try {
    await thread.execute("attach ? as claim", [join(folder, "tickwheel.lock")]);
    await thread.execute("pragma claim.locking_mode = exclusive");
    await thread.execute("pragma claim.journal_mode = off");
    await thread.execute("pragma claim.user_version = 1");
  } catch (error) {
    if (!/locked/.test((error as Error).message)) throw error;
    throw new DatabaseRefused(
      "DATA_FOLDER_IN_USE",
      `Another Tickwheel is using the data folder ${folder}: stop it, or give --data another folder.`,
    );
  }
}
