import { expect, test } from "vitest";
import { sizeOfTurn } from "./turn-size.js";

test.for([
  ["a lone app has the whole commit", 2000, 1, 2000],
  ["one of a thousand apps fills a message", 2, 1, 250],
  ["each of many executors gets ten runs", 2000, 600, 6000],
  ["no app holds up the others for more than ten commits", 2000, 50_000, 20_000],
] as const)("%s", ([, share, executors, expected]) => {
  expect(sizeOfTurn(share, executors)).toBe(expected);
});
