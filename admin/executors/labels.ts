import { distinct, line, malformed } from "../base/input.js";

const MAX_LABELS = 100;
const LABEL = /^[\p{L}\p{N}._/-]+(=[\p{L}\p{N}._/:+-]+)?$/u;

/** Jobs and executors spell a label one way, so that `Zone = A` on one side finds `zone=a` on the other. */
export function cleanLabels(labels: string[]): string[] {
  return distinct("labels", labels, MAX_LABELS, (typed) => {
    const parts = line("labels", typed, 255).normalize("NFKC").toLowerCase().split("=");
    const label = parts.map((part) => part.trim()).join("=");
    if (!LABEL.test(label)) throw malformed("labels", typed, "one label, such as zone=a or gpu");
    return label;
  }).sort();
}
