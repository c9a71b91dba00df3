import { type DescField, type DescMessage, ScalarType } from "@bufbuild/protobuf";

const TIMESTAMP = /^(\d{4}-\d\d-\d\d)T\d\d:\d\d:\d\d(\.\d{1,9})?(Z|[+-]\d\d:\d\d)$/;

export type BadValue = {
  /** As in "spec.schedule.once_at". */
  field: string;
  /** Empty where it could be a secret. */
  value: string;
  expected: string;
};

/**
 * The first value that the JSON reader would misread (30 February, "1s500ms", an id past 2^53), refuse without naming its
 * field, or repeat in its error though it may be a password. The rest is left to the reader.
 */
export function findBadValue(type: DescMessage, json: unknown, path = ""): BadValue | undefined {
  if (!json || typeof json !== "object") return undefined;
  for (const [key, given] of Object.entries(json)) {
    const field = type.fields.find(({ name, jsonName }) => key === jsonName || key === name);
    if (!field || field.fieldKind === "map" || given === null) continue;
    for (const value of field.fieldKind === "list" ? [given].flat() : [given]) {
      const expected = unmetForm(field, value);
      if (expected) {
        const shown =
          field.scalar === ScalarType.STRING || isOwnMessage(field) ? "" : JSON.stringify(value).slice(0, 100);
        return { field: path + field.name, value: shown, expected };
      }
      const within = field.message && findBadValue(field.message, value, `${path}${field.name}.`);
      if (within) return within;
    }
  }
}

/** What the value should have been, if it is not. */
function unmetForm(field: DescField, value: unknown): string | false {
  const text = typeof value === "string" ? value : "";
  if (field.enum) {
    const { values } = field.enum;
    const known = values.some(({ name, number }) => value === name || value === number);
    return (
      !known &&
      `one of ${values
        .slice(1)
        .map(({ name }) => name)
        .join(", ")}`
    );
  }
  if (field.scalar === ScalarType.STRING) return typeof value !== "string" && "a string";
  if (field.scalar === ScalarType.INT64) return !Number.isSafeInteger(Number(value)) && "a whole number below 2^53";
  if (isOwnMessage(field)) {
    const isObject = typeof value === "object" && !Array.isArray(value);
    return !isObject && `an object with ${field.message?.fields.map(({ jsonName }) => jsonName).join(", ")}`;
  }
  switch (field.message?.typeName) {
    case "google.protobuf.Duration":
      return !/^-?\d{1,11}(\.\d{1,9})?s$/.test(text) && 'a duration in seconds, such as "90s"';
    case "google.protobuf.Timestamp": {
      const [, day = ""] = TIMESTAMP.exec(text) ?? [];
      const exists = day && !Number.isNaN(Date.parse(text)) && new Date(day).toISOString().startsWith(day);
      return !exists && 'an RFC 3339 time, such as "2027-01-31T09:00:00Z"';
    }
    default:
      return false;
  }
}

/** Unlike the well-known ones, which JSON writes as strings. */
function isOwnMessage({ message }: DescField): boolean {
  return Boolean(message?.typeName.startsWith("tickwheel."));
}
