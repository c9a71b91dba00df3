/** The labels of an executor, by its name or that of one of its lives, such as "executor-2.1". */
export function labelsOf(name: string): string[] {
  return ["pool=all", `zone=${Number(/\d+/.exec(name)?.[0]) % 2}`];
}
