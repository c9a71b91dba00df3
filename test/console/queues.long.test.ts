import { afterAll, expect, onTestFinished, test } from "vitest";
import { available, onPath } from "../support/outside.js";
import { startExecutor, startServe, stopProcesses, TEST_PASSWORD } from "../support/processes.js";
import { startBrowser } from "./browser.js";
import { Visitor } from "./visitor.js";

afterAll(stopProcesses);

test.skipIf(!available("Chromium", onPath("chromium")))(
  "a queue's entries are found by key, cancelled and retried, and a cancel that comes too late says so",
  { timeout: 300_000 },
  async () => {
    const [browser, serve] = await Promise.all([startBrowser(), startServe()]);
    onTestFinished(() => browser.close());
    const { client } = await serve.login();
    const { token } = await client.app.createApp({ name: "shop" });
    await startExecutor({ admin: serve.grpcAddress, app: "shop", token });
    await client.job.createJob({ app: "shop", spec: { key: "close", handler: "fail" } });
    const close = { app: "shop", job: "close" };
    const [markup, delay] = ["<img src=x>", { seconds: 3600, nanos: 0 }];
    const later = ["order-43", "order-44", markup].map((key) => ({ key, delay }));
    await client.queue.enqueue({ ...close, entries: [...later, { key: "broken", param: "no stock" }] });
    await client.queue.awaitEntries({ ...close, keys: ["broken"] });
    const stateOf = async (key: string) => (await client.queue.listEntries({ ...close, key })).entries[0]?.state;

    const user = await Visitor.arrive(browser, `${serve.httpUrl}/`);
    await user.logIn("admin", TEST_PASSWORD);
    await user.click("Queues", "link");
    // The overview links to the failing job by the same name.
    await user.find("heading", "Queues").waitFor();
    await user.click("close", "link");
    await user.see(markup);
    expect(await user.faults()).toEqual([]);
    const search = async (start: string) => {
      await user.field("Start of a key").fill(start);
      await user.page.getByText(markup).waitFor({ state: "detached" });
    };
    const cancel = (key: string) =>
      user.page.getByRole("row").filter({ hasText: key }).getByRole("button", { name: "Cancel" }).click();

    await search("order-4");
    await cancel("order-43");
    await user.confirm("Cancel the entry");
    await user.see("order-43 is cancelled.");
    expect([await stateOf("order-43"), await stateOf("order-44")]).toEqual([
      "ENTRY_STATE_CANCELLED",
      "ENTRY_STATE_PENDING",
    ]);

    await cancel("order-44");
    await client.queue.enqueue({ ...close, entries: [{ key: "order-44", replace: true }] });
    await client.queue.awaitEntries({ ...close, keys: ["order-44"] });
    await user.confirm("Cancel the entry");
    await user.see("Too late: order-44");

    await user.click("Pause");
    await user.see("Paused");
    await user.click("Retry all failed");
    await user.confirm("Retry");
    await user.see("Entries that are pending again: 2.");
    expect(await stateOf("broken")).toBe("ENTRY_STATE_PENDING");
    expect(user.problems.filter((problem) => problem !== "401 WhoAmI")).toEqual([]);

    const phone = await Visitor.arrive(browser, `${serve.httpUrl}/#/queues`, {
      locale: "zh-CN",
      viewport: { width: 375, height: 700 },
    });
    await phone.logIn("admin", TEST_PASSWORD);
    await phone.see("已暂停");
    expect(await phone.faults()).toEqual([]);
    await phone.click("close", "link");
    await phone.see("等待中");
    expect(await phone.faults()).toEqual([]);
  },
);
