import { Socket } from "node:net";
import type { QueryResult } from "kysely";
import pg from "pg";
import { DatabaseRefused, DatabaseUnavailable, Duplicate } from "../errors.js";
import { RESULT_TYPES } from "./postgres-values.js";
import {
  DEADLINE_MS,
  MAX_CONNECTIONS,
  MAX_IDLE_MS,
  SERVER_TIMEOUT_SECONDS,
  ServerConnection,
  ServerDriver,
} from "./server-driver.js";
import { serverTls } from "./server-tls.js";
import type { ServerUrl } from "./server-url.js";

const SESSION = {
  // `literal` is safe only with these two.
  client_encoding: "UTF8",
  standard_conforming_strings: "on",
  default_transaction_isolation: "read committed",
  lock_timeout: `${SERVER_TIMEOUT_SECONDS}s`,
  // These end the session of a frozen admin: in a transaction, while it is sent rows, and otherwise.
  idle_in_transaction_session_timeout: `${SERVER_TIMEOUT_SECONDS}s`,
  tcp_user_timeout: `${SERVER_TIMEOUT_SECONDS}s`,
  idle_session_timeout: "30s",
  // There are no hints, and statistics lag behind a table that fills in seconds. Every query is written for loops over
  // indexes, so the planner is left nothing else.
  enable_seqscan: "off",
  enable_bitmapscan: "off",
  enable_hashjoin: "off",
  enable_mergejoin: "off",
  enable_memoize: "off",
  max_parallel_workers_per_gather: 0,
  jit: "off",
};

export class PostgresDriver extends ServerDriver {
  readonly #pool: pg.Pool;
  readonly #setup: string;
  readonly #ready = new WeakSet<pg.PoolClient>();

  constructor({ kind: _, options, password, ...login }: ServerUrl, deadlineMs = 0) {
    super();
    const tls = serverTls(options);
    this.#pool = new pg.Pool({
      ...login,
      // As a function, so that an empty one is not looked for in the environment.
      password: () => password,
      ssl: tls?.ssl ?? false,
      stream: () => {
        tls?.refresh();
        return new Socket();
      },
      application_name: "tickwheel",
      types: RESULT_TYPES,
      max: MAX_CONNECTIONS,
      idleTimeoutMillis: MAX_IDLE_MS,
      connectionTimeoutMillis: DEADLINE_MS,
      query_timeout: deadlineMs,
    });
    // A connection that breaks between two queries fails the next one, or leaves the pool.
    this.#pool.on("error", () => {}).on("connect", (client) => client.on("error", () => {}));
    const settings = Object.entries({ ...SESSION, statement_timeout: deadlineMs });
    this.#setup = settings.map(([name, value]) => `set ${name} = '${value}'`).join("; ");
  }

  async acquireConnection(): Promise<Connection> {
    const raw = await this.#pool.connect().catch((error) => {
      throw classify(error, true);
    });
    const connection = new Connection(raw);
    if (!this.#ready.has(raw)) await connection.queryOrDestroy(this.#setup);
    this.#ready.add(raw);
    return connection;
  }

  async releaseConnection({ raw, destroyed }: Connection): Promise<void> {
    if (!destroyed) raw.release();
  }

  close(): Promise<void> {
    return this.#pool.ending ? Promise.resolve() : this.#pool.end();
  }
}

class Connection extends ServerConnection {
  constructor(readonly raw: pg.PoolClient) {
    super();
  }

  protected async send<R>(text: string): Promise<QueryResult<R>> {
    const { command, rows, rowCount } = await this.raw.query(text).catch((error) => {
      throw classify(error);
    });
    // This is the server's only sign that it did not commit.
    if (text === "commit" && command !== "COMMIT") throw new Error("a statement of the transaction had failed");
    return { rows, numAffectedRows: command === "SELECT" ? undefined : BigInt(rowCount ?? 0) };
  }

  protected cut(): void {
    this.raw.connection.stream.destroy();
    this.raw.release(true);
  }
}

/** Errors that pass: the link, a deadlock, a full disk, a timeout or shutdown, I/O, a lock, a standby, an idle session. */
const PASSING = /^(08|40|53|57|58|55P03|25006|25P03)/;

function classify(error: Error & { code?: string }, connecting = false): Error {
  // The original is not kept as the cause: its details hold the values.
  const { code = "" } = error;
  const message = error.message || code;
  if (connecting || !(error instanceof pg.DatabaseError) || PASSING.test(code)) {
    return Object.assign(new DatabaseUnavailable(message), { code });
  }
  if (code === "42501" || code === "3F000") {
    const fix = "make the user in the URL the owner of the database and of its tables";
    return new DatabaseRefused("DATABASE_RIGHTS_MISSING", `The database refused a statement (${message}): ${fix}.`);
  }
  return code === "23505" ? new Duplicate(message) : new Error(message);
}
