import mysql from "mysql2";
import { asJson } from "../batch.js";
import type { Batch, Merge, Statement, Upsert } from "../store.js";
import { MERGES } from "./common.js";

/** A table that deletes by one of these has it as its primary key. */
const PRIMARY_KEYS = ["id", "run_id"];

/** The server reads JSON at half the cost of a list of VALUES. */
function givenRows(batch: Batch): string {
  const typeOf = (column: string): string =>
    batch.rows.some((row) => typeof row[column] === "string") ? "mediumtext charset utf8mb4" : "bigint";
  const columns = batch.varying.map((column, index) => `c${index} ${typeOf(column)} path '$[${index}]'`);
  return `json_table(${mysql.escape(asJson(batch))}, '$[*]' columns (${["place for ordinality", ...columns]})) as given`;
}

/** Each column with the expression that gives its value. */
function expressions({ constants, varying }: Batch): Map<string, string> {
  return new Map([
    ...Object.entries(constants).map(([column, value]): [string, string] => [column, mysql.escape(value)]),
    ...varying.map((column, index): [string, string] => [column, `given.c${index}`]),
  ]);
}

export function insertMany(table: string, batch: Batch, upsert?: Upsert): Statement {
  const columns = expressions(batch);
  const names = [...columns.keys()].map((column) => `\`${column}\``);
  let text = `insert into ${table} (${names}) select ${[...columns.values()]} from ${givenRows(batch)}`;
  if (upsert) {
    const stored = (column = ""): string => `${table}.\`${column}\``;
    const sets = Object.entries(upsert.merge).map(
      ([column, how]) => `${stored(column)} = ${MERGES[how as Merge](stored(column), `values(\`${column}\`)`)}`,
    );
    text += ` on duplicate key update ${sets.length ? sets : `${stored(upsert.key[0])} = ${stored(upsert.key[0])}`}`;
  }
  return { text, params: [] };
}

export function updateMany(table: string, key: string, batch: Batch): Statement {
  const columns = expressions(batch);
  const sets = [...columns]
    .filter(([column]) => column !== key)
    .map(([column, value]) => `${table}.\`${column}\` = ${value}`);
  // The given rows must drive the join, however small the optimizer believes the table to be.
  const join = `straight_join ${table} force index (primary) on ${table}.${key} = ${columns.get(key)}`;
  return { text: `update ${givenRows(batch)} ${join} set ${sets}`, params: [] };
}

export function deleteMany(table: string, key: string[], rows: number[][]): Statement {
  if (key.length === 1 && !PRIMARY_KEYS.includes(`${key}`)) {
    return { text: `delete from ${table} where ${key} in (${rows})`, params: [] };
  }
  // Given a list, the server scans a small table, and so waits for each row that another admin is writing.
  const columns = key.map((_, index) => `c${index} bigint path '$[${index}]'`);
  const on = key.map((column, index) => `${table}.${column} = given.c${index}`).join(" and ");
  const text = `delete ${table} from json_table('${JSON.stringify(rows)}', '$[*]' columns (${columns})) as given
    straight_join ${table} force index (primary) on ${on}`;
  return { text, params: [] };
}
