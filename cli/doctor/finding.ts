export interface Finding {
  /** A problem loses, delays or fails runs now; a warning will, or may. */
  severity: "problem" | "warning";
  /** Stable, for scripts. */
  reason: string;
  /** What it is about: a setting, an admin's address, a certificate or an app. */
  subject: string;
  message: string;
  fix: string;
}

export interface Check {
  name: string;
  /** What was looked at, so that "ok" over nothing is seen as that. */
  looked: string;
  findings: Finding[];
}

const NAMED = 5;

/** The first few, so that a finding stays one sentence. */
export function someOf(names: string[]): string {
  const more = names.length > NAMED ? ` and ${names.length - NAMED} more` : "";
  return names.slice(0, NAMED).join(", ") + more;
}
