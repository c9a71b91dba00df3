import { inRange, malformed } from "./input.js";

export function pageSize(requested: number): number {
  return inRange("page_size", requested || 50, 1, 1000);
}

/** The key of the last row of the page before, checked against the types of `shape`. */
export function readPageToken<Key extends (string | number)[]>(token: string, ...shape: Key): Key | undefined {
  if (!token) return undefined;
  const parts = Buffer.from(token, "base64url").toString().split("\n");
  const key = parts.map((part, index) => (typeof shape[index] === "number" ? Number(part) : part));
  if (key.length !== shape.length || key.some((part) => typeof part === "number" && !Number.isSafeInteger(part))) {
    throw malformed("page_token", token, "the next_page_token of an earlier page");
  }
  return key as Key;
}

export function toPageToken(key: (string | number)[]): string {
  return Buffer.from(key.join("\n")).toString("base64url");
}

/** Takes up to `size + 1` rows: the extra one shows that there is another page. */
export function toPage<Row>(
  rows: Row[],
  size: number,
  keyOf: (row: Row) => (string | number)[],
): { rows: Row[]; nextPageToken: string } {
  const last = rows.length > size ? rows[size - 1] : undefined;
  return {
    rows: rows.slice(0, size),
    nextPageToken: last ? toPageToken(keyOf(last)) : "",
  };
}
