import { tmpdir } from "node:os";
import { join } from "node:path";
import { messageOf } from "../../proto/errors.js";
import { type Script, ScriptLanguage } from "../../proto/gen/tickwheel/v1/work.js";
import { errors } from "../errors.js";
import type { RunContext } from "../types.js";
import { exchangeFiles, runExchanging } from "./exchange.js";
import { makeFolder, useUp } from "./folder.js";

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
export async function runScript(script: Script, context: RunContext, dataFolder: string): Promise<string | undefined> {
  const interpreter = INTERPRETERS[script.language];
  if (!interpreter) throw errors.SCRIPT_LANGUAGE_UNSUPPORTED({ language: script.language });
  const { program, flags = [], file, beside, launcher } = interpreter;
  const files = { ...beside, [file]: sourceOf(script), ...exchangeFiles(context) };
  const folder = await makeFolder(join(dataFolder, "scripts"), files)
    .catch(() => makeFolder(tmpdir(), files))
    .catch((error: unknown) => Promise.reject(errors.SCRIPT_NOT_SAVED({ cause: messageOf(error) })));
  const { param, shard } = context;
  const args = [launcher ? `=${param}` : param, String(shard.index), String(shard.total)];
  return useUp(folder, () =>
    runExchanging(program, [...flags, join(folder, launcher ?? file), ...args], context, folder),
  );
}

/** The same text whichever editor saved it: a carriage return or a byte-order mark breaks a shell script. */
function sourceOf({ language, source }: Script): string {
  const text = source.replace(/^\uFEFF/, "").replace(/\r\n?/g, "\n");
  // Python 2 reads ASCII unless the file declares an encoding, which a byte-order mark does.
  const undeclared = language === ScriptLanguage.PYTHON2 && !/^(.*\n)?[ \t]*#.*coding[:=]/.test(text);
  return undeclared ? `\uFEFF${text}` : text;
}
