import type { CompiledQuery, Driver, QueryResult } from "kysely";
import { DatabaseUnavailable } from "../errors.js";
import { UnstreamedConnection } from "./unstreamed-connection.js";

/** Below the partition lease, so that the server ends a frozen admin's transaction before a takeover needs its locks. */
export const SERVER_TIMEOUT_SECONDS = 5;
export const DEADLINE_MS = (SERVER_TIMEOUT_SECONDS + 1) * 1000;
/** Less than the deadline, so that when a link dies without a word, only one query waits for it. */
export const MAX_IDLE_MS = (SERVER_TIMEOUT_SECONDS - 2) * 1000;
export const MAX_CONNECTIONS = 16;

/** Kysely's own drivers have no deadline on a query, and reuse a connection whose state is unknown. */
export abstract class ServerDriver implements Driver {
  abstract acquireConnection(): Promise<ServerConnection>;
  abstract releaseConnection(connection: ServerConnection): Promise<void>;

  async beginTransaction(connection: ServerConnection): Promise<void> {
    await connection.queryOrDestroy("begin");
  }

  async commitTransaction(connection: ServerConnection): Promise<void> {
    await connection.queryOrDestroy("commit");
  }

  async rollbackTransaction(connection: ServerConnection): Promise<void> {
    // Closing the connection rolls back too.
    await connection.queryOrDestroy("rollback").catch(() => {});
  }

  async init(): Promise<void> {}
  async destroy(): Promise<void> {}
}

export abstract class ServerConnection extends UnstreamedConnection {
  destroyed = false;

  protected abstract send<R>(text: string, values: readonly unknown[]): Promise<QueryResult<R>>;
  protected abstract cut(): void;

  executeQuery<R>({ sql, parameters }: CompiledQuery): Promise<QueryResult<R>> {
    return this.#query(sql, parameters, false);
  }

  async queryOrDestroy(text: string): Promise<void> {
    await this.#query(text, [], true);
  }

  async #query<R>(text: string, values: readonly unknown[], vital: boolean): Promise<QueryResult<R>> {
    if (this.destroyed) throw new DatabaseUnavailable("the connection was lost");
    try {
      return await this.send<R>(text, values);
    } catch (error) {
      if (vital || error instanceof DatabaseUnavailable) {
        this.destroyed = true;
        this.cut();
      }
      throw error;
    }
  }
}
