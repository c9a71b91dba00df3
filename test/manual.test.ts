import { readFileSync } from "node:fs";
import { afterAll, describe, expect, test } from "vitest";
import { runPage } from "./support/manual.js";
import { available, onPath } from "./support/outside.js";
import { freePort, startServe, stopProcesses, TEST_PASSWORD } from "./support/processes.js";

afterAll(stopProcesses);

async function runAgainstAnAdmin(page: string) {
  const admin = await startServe();
  const addresses = { "localhost:7070": admin.grpcAddress, "localhost:8080": new URL(admin.httpUrl).host };
  const { code, stdout, stderr } = await runPage(page, addresses, { TICKWHEEL_ADMIN_PASSWORD: TEST_PASSWORD });
  expect(code, stdout + stderr).toBe(0);
  return stdout;
}

const hasTools = ["bash", "grpcurl", "curl", "jq", "openssl"].every((tool) => available(tool, onPath(tool)));

describe.skipIf(!hasTools)("the commands of", { timeout: 240_000 }, () => {
  test("docs/api.md", async () => {
    const output = await runAgainstAnAdmin("docs/api.md");
    expect(output).toContain('{"times":["2027-01-04T09:00:00Z","2027-01-11T09:00:00Z"],');
    expect(output).toContain('{"id":"1","state":"JOB_STATE_STARTED"}');
    expect(output).toMatch(/^\{"text":".*invoices sent\\n/m);
    const [, shownError] = /```json\n(\{\s*"code"[^`]*)```/.exec(readFileSync("docs/api.md", "utf8"))!;
    expect(output).toContain(`${JSON.stringify(JSON.parse(shownError!))} 404\nready\n`);
  });

  test("docs/grpcurl.md", { timeout: 180_000 }, async () => {
    const output = await runAgainstAnAdmin("docs/grpcurl.md");
    expect(output).toMatch(/^tickwheel.v1.JobService$/m);
    expect(output).toContain('"status": "SERVING"');
    expect(output).toMatch(/^RUN_STATE_SUCCEEDED$/m);
    expect(output).toContain("roundTripMs");
    expect(output).toMatch(/^invoices sent$/m);
    expect(output).toContain('["2027-01-04T01:00:00Z","2027-01-11T01:00:00Z"]');
    expect(output).toMatch(/^sleep 600\nJOB_STATE_STOPPED$/m);
    expect(output).toMatch(/^job 1\njob 2$|^job 2\njob 1$/m);
    expect(output).toMatch(/^RUN_STATE_CANCELLED$/m);
    expect(output).toMatch(/^worker-1 EXECUTOR_STATE_DRAINING$/m);
    expect(output).toContain('"idle": true');
    expect(output).toMatch(/^1 firing$/m);
    expect(output).toMatch(/Code: NotFound\n +Message: There is no job 999/);
  });

  test("docs/cli.md", async () => {
    const output = await runAgainstAnAdmin("docs/cli.md");
    expect(output).toMatch(/ 09:00:00\+08:00$/m);
    expect(output.match(/^invoices sent$/gm)).toHaveLength(2);
    expect(output).toMatch(/^2 +shell .* admin +a mistake$/m);
    expect(output).toMatch(/^cleaning \/var\/spool\/billing$/m);
    expect(output).toContain("Deleted 0 runs.");
  });

  test("docs/calendars.md", async () => {
    const output = await runAgainstAnAdmin("docs/calendars.md");
    const [, shown] = /```text\n([^`]*)```/.exec(readFileSync("docs/calendars.md", "utf8"))!;
    expect(output).toContain(shown);
    expect(output).toContain("Changed calendar cn: 11 excluded, 2 added.");
    expect(output).toMatch(/Would create calendar office: 6 excluded, 1 added.\nCreated calendar office/);
    expect(output).toContain("Calendar cn is unchanged");
  });

  test("docs/security.md", async () => {
    const [http, grpc] = [await freePort(), await freePort()];
    const { code, stdout, stderr } = await runPage(
      "docs/security.md",
      { "localhost:7070": `localhost:${grpc}`, "localhost:8080": `localhost:${http}` },
      { TICKWHEEL_HTTP_PORT: `${http}`, TICKWHEEL_GRPC_PORT: `${grpc}` },
    );
    expect(code, stdout + stderr).toBe(0);
    expect(stdout).toContain('"name": "billing"');
    expect(stdout).toContain('"key":"hello"');
    expect(stdout).toContain("Renewed TLS files are in use");
    expect(stdout.match(/billing\/hello: succeeded/g)).toHaveLength(2);
  });
});
