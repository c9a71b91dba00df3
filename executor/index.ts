/// <reference types="node" preserve="true" />
export { TickwheelError } from "../proto/errors.js";
export { ollamaHandler, openClawHandler } from "./builtins/chat.js";
export { commandHandler } from "./builtins/command.js";
export { difyHandler } from "./builtins/dify.js";
export { httpHandler } from "./builtins/http.js";
export { createExecutor, type Executor } from "./executor.js";
export { mapReduce } from "./map-reduce.js";
export { runHandler, type TestResult } from "./testing.js";
export type * from "./types.js";
