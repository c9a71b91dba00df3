// Builds the console into dist/console, unless it is there and its sources have not changed.
import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

const root = join(import.meta.dirname, "../..");
const stamp = join(root, "dist/console/.sources");
const own = readdirSync(join(root, "console"), { recursive: true })
  .filter((file) => /\.\w+$/.test(file))
  .map((file) => join("console", file));

const hash = createHash("sha256");
for (const file of [
  ...own.sort(),
  "proto/gen/descriptors.ts",
  "proto/time.ts",
  "proto/stretches.ts",
  "package-lock.json",
]) {
  if (existsSync(join(root, file))) hash.update(file).update(readFileSync(join(root, file)));
}
const sources = hash.digest("hex");

if (!existsSync(stamp) || readFileSync(stamp, "utf8") !== sources) {
  // Under a test runner it would be "test", which gives React's slow build.
  process.env.NODE_ENV = "production";
  const { build } = await import("vite");
  await build({ configFile: join(import.meta.dirname, "vite.config.ts") });
  writeFileSync(stamp, sources);
}
