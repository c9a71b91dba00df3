import { type RawBuilder, sql } from "kysely";
import type { Store } from "./store.js";

export function contains({ adapter }: Store, column: string, part: string): RawBuilder<boolean> {
  return adapter.phrases.contains(sql.ref(column), sql.val(part));
}

export function containsInAnyCase({ adapter: { phrases } }: Store, column: string, part: string): RawBuilder<boolean> {
  return phrases.contains(phrases.lower(sql.ref(column)), phrases.lower(sql.val(part)));
}

export function equalsInAnyCase({ adapter: { phrases } }: Store, column: string, text: string): RawBuilder<boolean> {
  return sql`${phrases.lower(sql.ref(column))} = ${phrases.lower(sql.val(text))}`;
}
