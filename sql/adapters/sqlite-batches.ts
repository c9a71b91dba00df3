import { asJson } from "../batch.js";
import type { Batch, Merge, Statement, Upsert } from "../store.js";

const MERGES: Record<Merge, (column: string) => string> = {
  replace: (column) => `excluded."${column}"`,
  add: (column) => `"${column}" + excluded."${column}"`,
  min: (column) => `min("${column}", excluded."${column}")`,
  max: (column) => `max("${column}", excluded."${column}")`,
};

/** Each column with the expression that gives its value, where `each` is a row of json_each. */
function expressions({ constants, varying }: Batch): [string, string][] {
  return [
    ...Object.keys(constants).map((column): [string, string] => [column, "?"]),
    ...varying.map((column, index): [string, string] => [column, `each.value ->> ${index}`]),
  ];
}

function withParams(text: string, batch: Batch): Statement {
  return { text, params: [...Object.values(batch.constants), asJson(batch)] };
}

export function insertMany(table: string, batch: Batch, upsert?: Upsert): Statement {
  const columns = expressions(batch);
  const names = columns.map(([column]) => `"${column}"`);
  let text = `insert into ${table} (${names}) select ${columns.map(([, value]) => value)} from json_each(?) as each`;
  if (upsert) {
    const sets = Object.entries(upsert.merge).map(([column, how]) => `"${column}" = ${MERGES[how as Merge](column)}`);
    text += ` where true on conflict (${upsert.key}) do ${sets.length ? `update set ${sets}` : "nothing"}`;
  }
  return withParams(text, batch);
}

export function updateMany(table: string, key: string, batch: Batch): Statement {
  const sets = expressions(batch).filter(([column]) => column !== key);
  return withParams(
    `update ${table} set ${sets.map(([column, value]) => `"${column}" = ${value}`)} from json_each(?) as each ` +
      `where ${table}.${key} = each.value ->> ${batch.varying.indexOf(key)}`,
    batch,
  );
}

export function deleteMany(table: string, key: string[], rows: number[][]): Statement {
  if (key.length === 1) return { text: `delete from ${table} where ${key} in (${rows})`, params: [] };
  const given = `select ${key.map((_, index) => `value ->> ${index}`)} from json_each(?)`;
  return { text: `delete from ${table} where (${key}) in (${given})`, params: [JSON.stringify(rows)] };
}
