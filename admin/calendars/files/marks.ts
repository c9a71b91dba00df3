// The words by which files tell days off from working days.
import { DAY } from "../../../proto/time.js";
import type { Mark } from "../date-book.js";
import { tidyDates } from "../dates.js";

const OFF_WORD = /^(excluded?|off|days? off|holidays?|closed|休|假|放假|休息日?|节?假日|假期)$/i;
const WORK_WORD = /^(add|added|included?|work|working|work(ing)? ?days?|open|make-? ?up|[补補上]?班|工作日)$/i;
const WORK_PHRASE =
  /(?<![不无無])[补補上]班|(?<!\p{sc=Han})班(?!\p{sc=Han})|[节節旦]班|(?<!非)工作日|\bmake-? ?up\b(?! (holiday|day off))|(?<!\b(non|not a|no)[- ])\bwork(ing)? ?day\b/iu;
const OFF_PHRASE = /(?<![调調])休|放假|假期|[补補]假/;
/** A feed that has this on its days off also lists festivals that are none. */
export const OFF_SIGN = /(?<!\p{sc=Han})休(?!\p{sc=Han})/u;

/** For a text that is nothing but a mark, such as "off" or "[班]". */
export function markOfWord(text: string): Mark | undefined {
  const word = tidyDates(text).replace(/^[-:([【「 ]+|[.。!:)\]】」 ]{1,9}$/g, "");
  if (OFF_WORD.test(word)) return "excluded";
  return WORK_WORD.test(word) ? "added" : undefined;
}

/** For a name such as "国庆节 补班", on that day. */
export function markOfName(name: string, day: number): Mark | undefined {
  const text = tidyDates(name);
  if (OFF_SIGN.test(text)) return "excluded";
  if (WORK_PHRASE.test(text)) return "added";
  if (OFF_PHRASE.test(text)) return "excluded";
  // 调休 names both halves of a swap: the weekday that is off, and the weekend day that is worked for it.
  if (/[调調]休/.test(text)) return new Date(day * DAY).getUTCDay() % 6 ? "excluded" : "added";
  return markOfWord(text);
}
