import { randomBytes } from "node:crypto";
import { join } from "node:path";
import { defineErrors } from "../../proto/errors.js";
import { readIfPresent, writePrivateFile } from "../private-file.js";

export const SHORTEST_SECRET = 16;

const errors = defineErrors({
  SECRET_REQUIRED: [
    "FAILED_PRECONDITION",
    () =>
      'With --database, set TICKWHEEL_SECRET to one long random value, the same on every admin: "openssl rand -hex 32" makes one.',
  ],
  SECRET_TOO_SHORT: [
    "INVALID_ARGUMENT",
    (p: { limit: number }) =>
      `TICKWHEEL_SECRET has fewer than ${p.limit} characters: use a long random value, as "openssl rand -hex 32" makes.`,
  ],
});

/** The cluster secret from the environment. Only SQLite can do without, since no other admin must know its secret. */
export function givenSecret(database: string | undefined): string | undefined {
  const secret = process.env.TICKWHEEL_SECRET?.trim();
  if (!secret && database) throw errors.SECRET_REQUIRED();
  if (secret && secret.length < SHORTEST_SECRET) throw errors.SECRET_TOO_SHORT({ limit: SHORTEST_SECRET });
  return secret;
}

/** A random value that is made once and kept in the folder. Call it only while holding the folder. */
export function keptSecret(directory: string, name = "secret", bytes = 32): string {
  const file = join(directory, name);
  const kept = readIfPresent(file)?.trim();
  if (kept) return kept;
  const secret = randomBytes(bytes).toString("hex");
  writePrivateFile(file, `${secret}\n`);
  return secret;
}
