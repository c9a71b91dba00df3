import { randomBytes } from "node:crypto";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createConnection } from "mysql2/promise";
import pg from "pg";
import { available } from "./outside.js";

export type DatabaseKind = "sqlite" | "mariadb" | "mysql" | "postgres";
export const DATABASE_KINDS: DatabaseKind[] = ["sqlite", "mariadb", "mysql", "postgres"];

/** An empty database and a data folder. Pass it to `openDatabase`. */
export interface ScratchDatabase {
  url?: string;
  directory: string;
  drop(): Promise<void>;
}

function serverUrl(kind: DatabaseKind): string | undefined {
  return process.env[`TICKWHEEL_TEST_${kind.toUpperCase()}`];
}

export function hasDatabase(kind: DatabaseKind): boolean {
  return kind === "sqlite" || available(kind, serverUrl(kind));
}

export function isPostgres(url: string): boolean {
  return url.startsWith("postgres");
}

/** Runs statements on a connection of their own, and gives the last one's answer: the last value of its first row. */
export async function askServer(url: string, ...statements: string[]): Promise<string> {
  const client = isPostgres(url) ? await new pg.Client(url).connect() : await createConnection(url);
  let rows: object[] = [];
  try {
    for (const text of statements)
      rows =
        client instanceof pg.Client ? (await client.query(text)).rows : ((await client.query(text))[0] as object[]);
  } finally {
    await client.end();
  }
  return String(Object.values(rows[0] ?? {}).at(-1));
}

export async function scratchDatabase(kind: DatabaseKind, server = serverUrl(kind)): Promise<ScratchDatabase> {
  if (kind !== "sqlite" && !server)
    throw new Error(`There is no ${kind} server, so this test should have been skipped.`);
  const directory = mkdtempSync(join(tmpdir(), "tickwheel-"));
  const name = `tickwheel_${randomBytes(6).toString("hex")}`;
  if (server) await askServer(server, `create database ${name}`);
  return {
    url: server && `${server.replace(/\/$/, "")}/${name}`,
    directory,
    async drop() {
      rmSync(directory, { recursive: true, force: true });
      if (server) await askServer(server, `drop database ${name}${isPostgres(server) ? " with (force)" : ""}`);
    },
  };
}
