import { tmpdir } from "node:os";
import { messageOf } from "../../proto/errors.js";
import { exchangeFiles, runExchanging } from "../programs/exchange.js";
import { makeFolder, useUp } from "../programs/folder.js";
import { runProgram } from "../programs/program.js";
import type { Handler } from "../types.js";
import { errors } from "./errors.js";

const WORD = /(?:[^\s"']|"(?:\\.|[^"\\])*"|'[^']*')+|["']/gs;
const QUOTED = /"((?:\\.|[^"\\])*)"|'([^']*)'/gs;

/** Runs the job's parameter as a command, without a shell. Whoever can edit or trigger the job can run anything. */
export function commandHandler(): Handler {
  return async (context) => {
    const [program, ...args] = splitCommand(context.param);
    if (!program) throw errors.COMMAND_MISSING();
    const folder = await makeFolder(tmpdir(), exchangeFiles(context)).catch((error: unknown) => {
      // A command that is handed nothing also runs where nothing can be written.
      if (context.part || Object.keys(context.inputs).length)
        throw errors.COMMAND_HAS_NO_FOLDER({ cause: messageOf(error) });
    });
    if (!folder) return runProgram(program, args, context);
    return useUp(folder, () => runExchanging(program, args, context, folder));
  };
}

/** Splits at white space outside quotes. Inside double quotes, a backslash escapes a quote or a backslash. */
export function splitCommand(command: string): string[] {
  return (command.match(WORD) ?? []).map((word) => {
    if (word === '"' || word === "'") throw errors.COMMAND_QUOTE_OPEN();
    if (/^(\|\|?|&&?|<|\d?>>?(&\d)?)$/.test(word)) throw errors.COMMAND_NEEDS_SHELL({ operator: word });
    return word.replace(QUOTED, (_all, double?: string, single = "") => double?.replace(/\\(["\\])/g, "$1") ?? single);
  });
}
