import type { Command } from "commander";
import { checkAdmins, checkClocks } from "../doctor/admins.js";
import { checkCertificates } from "../doctor/certificates.js";
import { checkDatabase } from "../doctor/database.js";
import { checkExecutors } from "../doctor/executors.js";
import type { Check, Finding } from "../doctor/finding.js";
import { checkHandlers } from "../doctor/handlers.js";
import { EXIT } from "../failure.js";
import { examples } from "../help.js";
import { printableLine } from "../printable.js";
import { remote } from "../remote.js";
import { counted } from "../values.js";

export function define(command: Command): void {
  command
    .description("Find what usually goes wrong, and say how to fix it. It exits with 1 if it finds a problem.")
    .option("--strict", "exit with 1 for a warning too");
  remote<{ strict?: boolean }>(command, async ({ client, options, json }) => {
    const inspection = await client.cluster.inspect({});
    const { admins, databaseSettings } = inspection;
    const { check: ofExecutors, executors } = await checkExecutors(client);
    const checks = [
      checkDatabase(databaseSettings),
      checkAdmins(admins),
      checkClocks(admins),
      checkCertificates(admins, Date.now()),
      checkHandlers(inspection, executors),
      ofExecutors,
    ];
    const findings = checks.flatMap((check) => check.findings);
    const problems = findings.filter(isProblem).length;
    const warnings = findings.length - problems;
    const lines = json
      ? [JSON.stringify({ problems, warnings, checks })]
      : [...checks.flatMap(describe), "", `${counted(problems, "problem")}, ${counted(warnings, "warning")}.`];
    console.log("%s", lines.map(printableLine).join("\n"));
    if (problems || (options.strict && warnings)) process.exitCode = EXIT.failed;
  });
  examples(command, "doctor", "doctor --strict --json");
}

function isProblem({ severity }: Finding): boolean {
  return severity === "problem";
}

function describe({ name, looked, findings }: Check): string[] {
  const verdict = findings.some(isProblem) ? "PROBLEM" : findings.length ? "WARNING" : "ok";
  return [
    `${verdict.padEnd(9)}${name}: ${looked}`,
    ...findings.flatMap(({ severity, message, fix }) => [`  ${severity}: ${message}`, `      fix: ${fix}`]),
  ];
}
