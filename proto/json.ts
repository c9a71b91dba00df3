import {
  createFileRegistry,
  type DescMethod,
  fromBinary,
  fromJsonString,
  toBinary,
  toJsonString,
} from "@bufbuild/protobuf";
import { FileDescriptorSetSchema } from "@bufbuild/protobuf/wkt";
import { defineErrors, messageOf } from "./errors.js";
import { descriptorSet } from "./gen/descriptors.js";
import { type BadValue, findBadValue } from "./json-values.js";
import type { Method } from "./services.js";
import { cutText } from "./text.js";
import { decode, encode } from "./wire.js";

export const MAX_JSON_DEPTH = 32;

const jsonErrors = defineErrors({
  JSON_INVALID: [
    "INVALID_ARGUMENT",
    (p: { type: string; cause: string }) => `The body is not ${p.type} in protobuf JSON: ${p.cause}.`,
  ],
  JSON_VALUE_INVALID: [
    "INVALID_ARGUMENT",
    (p: BadValue) => `${p.field} must be ${p.expected}${p.value && `, not ${p.value}`}.`,
  ],
  JSON_TOO_DEEP: [
    "INVALID_ARGUMENT",
    (p: { limit: number }) => `The body is nested more than ${p.limit} levels deep, which no request needs.`,
  ],
});

const registry = createFileRegistry(fromBinary(FileDescriptorSetSchema, descriptorSet));
const descriptors = new Map<string, DescMethod>();
for (const type of registry) {
  if (type.kind !== "service") continue;
  for (const method of type.methods) descriptors.set(`/${type.typeName}/${method.name}`, method);
}

function describe(method: Method): DescMethod {
  return descriptors.get(method.path) as DescMethod;
}

/** Strict canonical protobuf JSON, by way of the wire format, so that it means just what the same call does over gRPC. */
export function requestFromJson(method: Method, json: string): unknown {
  const { input } = describe(method);
  const text = json.trim() || "{}";
  const refusal = (cause: string): Error => jsonErrors.JSON_INVALID({ type: input.name, cause: cutText(cause, 300) });
  checkDepth(text);
  let parsed: unknown;
  try {
    parsed = JSON.parse(text);
  } catch (error) {
    // The error itself quotes the text around the fault, which may be a password.
    throw refusal(`its syntax is wrong${/ at position \d+/.exec(messageOf(error))?.[0] ?? ""}`);
  }
  if (!parsed || typeof parsed !== "object" || Array.isArray(parsed)) throw refusal("it is not an object");
  const bad = findBadValue(input, parsed);
  if (bad) throw jsonErrors.JSON_VALUE_INVALID(bad);
  try {
    // Only the reader of text sees a key that is given twice.
    return decode(method.requestType, toBinary(input, fromJsonString(input, text)));
  } catch (error) {
    throw refusal(messageOf(error).replace(/^cannot decode (?:\w+ )?(?:tickwheel\.v1\.)?(\S+) from JSON:/, "in $1,"));
  }
}

/** Zero values and empty lists are written, so that a reader needs no knowledge of the defaults. */
export function responseToJson(method: Method, response: unknown, prettySpaces = 0): string {
  const { output } = describe(method);
  const message = fromBinary(output, encode(method.responseType, response));
  return toJsonString(output, message, { alwaysEmitImplicit: true, prettySpaces });
}

function checkDepth(json: string): void {
  let depth = 0;
  let quoted = false;
  for (let index = 0; index < json.length; index++) {
    const character = json[index];
    if (character === '"') quoted = !quoted;
    else if (quoted) index += character === "\\" ? 1 : 0;
    else if (character === "}" || character === "]") depth--;
    else if ((character === "{" || character === "[") && ++depth > MAX_JSON_DEPTH) {
      throw jsonErrors.JSON_TOO_DEEP({ limit: MAX_JSON_DEPTH });
    }
  }
}
