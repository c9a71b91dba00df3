import { Kysely } from "kysely";
import { parseServerUrl } from "./adapters/server-url.js";
import { migrate } from "./migrate.js";
import type { Adapter, Store } from "./store.js";
import type { Tables } from "./tables.js";

export interface Database extends Store {
  /** Commits durably when `work` returns, and rolls back when it throws. Inside, use only the store that it is given. */
  transaction<T>(work: (trx: Store) => Promise<T>): Promise<T>;
  close(): Promise<void>;
}

export interface DatabaseOptions {
  /** `mysql://…` or `postgres://…`. Without it, SQLite in `directory`. */
  url?: string;
  directory: string;
  /** For a local tool that works beside a running admin, and so must not claim a SQLite folder. */
  visiting?: boolean;
  /** SQLite's idea of the time. */
  now?: () => number;
}

/** Connects and brings the tables up to date. */
export async function openDatabase(options: DatabaseOptions): Promise<Database> {
  const adapter = await connect(options);
  try {
    await migrate(adapter);
  } catch (error) {
    await adapter.close();
    throw error;
  }
  const db = new Kysely<Tables>({ dialect: adapter.dialect });
  return {
    db,
    adapter,
    transaction: (work) => db.transaction().execute((trx) => work({ db: trx, adapter })),
    close: () => adapter.close(),
  };
}

/** Only the driver that is needed gets loaded. */
async function connect(options: DatabaseOptions): Promise<Adapter> {
  if (!options.url) return (await import("./adapters/sqlite.js")).openSqlite(options);
  const url = parseServerUrl(options.url);
  if (url.kind === "mysql") return (await import("./adapters/mysql.js")).openMysql(url);
  return (await import("./adapters/postgres.js")).openPostgres(url);
}
