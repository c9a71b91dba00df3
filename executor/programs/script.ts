import { createReadStream, rmSync } from "node:fs";
import { mkdir, mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text as readText } from "node:stream/consumers";
import { messageOf } from "../../proto/errors.js";
import { type Script, ScriptLanguage } from "../../proto/gen/tickwheel/v1/work.js";
import { MAX_OUTPUT_BYTES } from "../../proto/text.js";
import { PRIVATE_FILE, PRIVATE_FOLDER } from "../disk.js";
import { errors } from "../errors.js";
import { onExit } from "../process-hooks.js";
import { RawJson } from "../runs/json.js";
import type { RunContext } from "../types.js";
import { runProgram } from "./program.js";

const INPUTS_FILE = "inputs.json";
const OUTPUT_FILE = "output.json";

interface Interpreter {
  program: string;
  flags?: string[];
  file: string;
  /** Other files for the script's folder. */
  beside?: Record<string, string>;
  /** One of them that is run in place of the script. It gets the parameter behind one extra character. */
  launcher?: string;
}

const INTERPRETERS: Partial<Record<ScriptLanguage, Interpreter>> = {
  [ScriptLanguage.SHELL]: { program: "bash", file: "script.sh" },
  [ScriptLanguage.PYTHON]: { program: "python3", file: "script.py" },
  [ScriptLanguage.PYTHON2]: { program: "python2", file: "script.py" },
  // Without its own package.json, one further up would decide between `require` and `import`.
  [ScriptLanguage.NODEJS]: { program: process.execPath, file: "script.js", beside: { "package.json": "{}" } },
  [ScriptLanguage.PHP]: { program: "php", file: "script.php" },
  // pwsh would take a parameter that starts with a dash for an option, and split it at a colon.
  [ScriptLanguage.POWERSHELL]: {
    program: "pwsh",
    flags: ["-NoProfile", "-NonInteractive", "-File"],
    file: "script.ps1",
    launcher: "launch.ps1",
    beside: {
      "launch.ps1": `& "$PSScriptRoot/script.ps1" $args[0].Substring(1) $args[1] $args[2]
        if (-not $?) { exit $(if ($LASTEXITCODE) { $LASTEXITCODE } else { 1 }) }`,
    },
  },
  [ScriptLanguage.GROOVY]: { program: "groovy", flags: ["--encoding", "UTF-8"], file: "script.groovy" },
};

/** Runs a script from a private folder of its own, with the parameter, the shard index and the total as arguments. */
export async function runScript(script: Script, context: RunContext, dataFolder: string, inputs = "{}"): Promise<void> {
  const interpreter = INTERPRETERS[script.language];
  if (!interpreter) throw errors.SCRIPT_LANGUAGE_UNSUPPORTED({ language: script.language });
  const { program, flags = [], file, beside, launcher } = interpreter;
  const files = { ...beside, [file]: sourceOf(script), [INPUTS_FILE]: inputs, [OUTPUT_FILE]: "" };
  const folder = await save(join(dataFolder, "scripts"), files)
    .catch(() => save(tmpdir(), files))
    .catch((error: unknown) => Promise.reject(errors.SCRIPT_NOT_SAVED({ cause: messageOf(error) })));
  const forget = onExit(() => rmSync(folder, { recursive: true, force: true }));
  try {
    const { param, shard } = context;
    const args = [launcher ? `=${param}` : param, String(shard.index), String(shard.total)];
    await runProgram(program, [...flags, join(folder, launcher ?? file), ...args], context, {
      TICKWHEEL_INPUTS_FILE: join(folder, INPUTS_FILE),
      TICKWHEEL_OUTPUT_FILE: join(folder, OUTPUT_FILE),
    });
    const output = await readOutput(join(folder, OUTPUT_FILE));
    if (output) context.setOutput(new RawJson(output));
  } finally {
    forget();
    await remove(folder);
  }
}

/** Reads no more than shows that it is too large. A script may have emptied its own folder. */
async function readOutput(path: string): Promise<string> {
  const written = await readText(createReadStream(path, { end: 2 * MAX_OUTPUT_BYTES })).catch(
    (error: NodeJS.ErrnoException) => (error.code === "ENOENT" ? "" : Promise.reject(error)),
  );
  return written.length > MAX_OUTPUT_BYTES ? written : written.trim();
}

/** The same text whichever editor saved it: a carriage return or a byte-order mark breaks a shell script. */
function sourceOf({ language, source }: Script): string {
  const text = source.replace(/^\uFEFF/, "").replace(/\r\n?/g, "\n");
  // Python 2 reads ASCII unless the file declares an encoding, which a byte-order mark does.
  const undeclared = language === ScriptLanguage.PYTHON2 && !/^(.*\n)?[ \t]*#.*coding[:=]/.test(text);
  return undeclared ? `\uFEFF${text}` : text;
}

async function save(parent: string, files: Record<string, string>): Promise<string> {
  await mkdir(parent, PRIVATE_FOLDER);
  const folder = await mkdtemp(join(parent, "tickwheel-script-"));
  try {
    for (const [name, text] of Object.entries(files)) await writeFile(join(folder, name), text, PRIVATE_FILE);
    return folder;
  } catch (error) {
    await remove(folder);
    throw error;
  }
}

/** A folder that stays behind is no reason to fail the run. */
function remove(folder: string): Promise<void> {
  return rm(folder, { recursive: true, force: true }).catch(() => {});
}
