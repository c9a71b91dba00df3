import type { Batch, Merge, Row, Statement, Upsert, Value } from "../store.js";
import { MERGES } from "./common.js";
import { arrayOf, literal } from "./postgres-values.js";

/** Each column with the expression that gives its value, where `pick` takes one from an array. */
function expressions({ constants, varying, rows }: Batch, pick: (array: string) => string): [string, string][] {
  return [
    ...Object.entries(constants).map(([column, value]): [string, string] => [`"${column}"`, literal(value)]),
    ...varying.map((column): [string, string] => [`"${column}"`, pick(arrayOf(rows.map((row) => row[column])))]),
  ];
}

export function insertMany(table: string, given: Batch, upsert?: Upsert): Statement {
  const merges = Object.entries(upsert?.merge ?? {}) as [string, Merge][];
  const batch = upsert && merges.length ? withKeysOnce(given, upsert.key, merges) : given;
  const columns = expressions(batch, (array) => `unnest${array}`);
  let text = `insert into ${table} (${columns.map(([name]) => name)}) select ${columns.map(([, value]) => value)}`;
  if (!batch.varying.length) text += ` from generate_series(1, ${batch.rows.length})`;
  if (upsert) {
    const sets = merges.map(([name, how]) => `"${name}" = ${MERGES[how](`${table}."${name}"`, `excluded."${name}"`)}`);
    text += ` on conflict (${upsert.key.map((name) => `"${name}"`)}) do ${sets.length ? `update set ${sets}` : "nothing"}`;
  }
  return { text, params: [] };
}

/** One statement may not change a row twice, so rows with the same key are merged here. */
function withKeysOnce(batch: Batch, key: string[], merges: [string, Merge][]): Batch {
  const rows = new Map<string, Row>();
  for (const row of batch.rows) {
    const id = JSON.stringify(key.map((column) => row[column]));
    const first = rows.get(id);
    const merged = first && merges.map(([column, how]) => [column, merge(how, first[column], row[column])]);
    rows.set(id, merged ? { ...first, ...Object.fromEntries(merged) } : row);
  }
  if (rows.size === batch.rows.length) return batch;
  return { constants: {}, varying: [...Object.keys(batch.constants), ...batch.varying], rows: [...rows.values()] };
}

function merge(how: Merge, first?: Value, next?: Value): Value | undefined {
  if (how === "replace") return next;
  return how === "add" ? Number(first) + Number(next) : Math[how](Number(first), Number(next));
}

/**
 * A join would let the planner loop over a table that it believes to be empty. Here its only way is the key, and each
 * stored row finds its place among the given ones by a binary search, which `width_bucket` is.
 */
export function updateMany(table: string, key: string, batch: Batch): Statement {
  const numeric = typeof batch.rows[0]?.[key] === "number";
  const rows = numeric ? batch.rows.toSorted((a, b) => Number(a[key]) - Number(b[key])) : batch.rows;
  const keys = arrayOf(rows.map((row) => row[key]));
  const varying = batch.varying.filter((column) => column !== key);
  const columns = expressions({ ...batch, varying, rows }, (array) => `${array}[given.place]`);
  const place = numeric ? `width_bucket("${key}", ${keys})` : `array_position(${keys}, "${key}")`;
  // Only outside a subquery does a null take its column's type.
  const constants = columns.splice(0, columns.length - varying.length);
  const sets = constants.map(([name, value]) => `${name} = ${value}`);
  if (columns.length) {
    const values = `select ${columns.map(([, value]) => value)} from (select ${place} as place offset 0) given`;
    sets.push(`(${columns.map(([name]) => name)}) = (${values})`);
  }
  return { text: `update ${table} set ${sets} where "${key}" = any(${keys})`, params: [] };
}

export function deleteMany(table: string, key: string[], rows: number[][]): Statement {
  const arrays = key.map((_, index) => arrayOf(rows.map((row) => row[index])));
  const names = key.map((_, index) => `c${index}`);
  const stored = `select ctid from ${table} where (${key}) = (${names})`;
  const where =
    key.length === 1
      ? `${key} = any(${arrays})`
      : `ctid = any(array(select (${stored}) from unnest(${arrays}) as given (${names})))`;
  return { text: `delete from ${table} where ${where}`, params: [] };
}
