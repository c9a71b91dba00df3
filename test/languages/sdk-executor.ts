// The hello world of executor/examples, on the SDK.
import { setTimeout as sleep } from "node:timers/promises";
import { createExecutor } from "../../executor/index.js";

const { TICKWHEEL_NAME: name, TICKWHEEL_CA: ca, TICKWHEEL_CLIENT_CERT: cert, TICKWHEEL_CLIENT_KEY: key } = process.env;

await createExecutor({ name, tls: ca ? { ca, cert, key } : undefined })
  .handle("hello", ({ param, shard, log }) => {
    log.info("Hello, %s", param);
    return `Hello, ${param}, from shard ${shard.index}/${shard.total}`;
  })
  .handle("relay", ({ inputs, setOutput }) => setOutput(inputs))
  .handle("fail", ({ param }) => Promise.reject(new Error(param)))
  .handle("sleep", ({ param, signal, log }) => {
    log.info("sleeping");
    return sleep(Number(param), undefined, { signal });
  })
  .handle("stubborn", ({ param }) => sleep(Number(param)))
  .start();
