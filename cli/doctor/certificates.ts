import type { AdminReport } from "../../proto/gen/tickwheel/v1/cluster.js";
import { DAY, timestampMs } from "../../proto/time.js";
import { EXPIRY_WARNING_MS } from "../../proto/tls.js";
import { formatTime } from "../times.js";
import { counted } from "../values.js";
import { type Check, type Finding, someOf } from "./finding.js";

const URGENT_MS = 2 * DAY;

const USES: Record<string, { noun: string; fix: string }> = {
  server: {
    noun: "server certificate",
    fix: 'Replace the files in --tls-cert and --tls-key, as "tickwheel certs" does; nothing needs a restart.',
  },
  ca: {
    noun: "CA",
    fix: "Add a new CA to --tls-ca and to the clients, replace every certificate, then remove this one.",
  },
  client: {
    noun: "client certificate",
    fix: 'Give that client a new one, as "tickwheel certs --client" makes; it is read at the next connection.',
  },
};

/** Admins often share a certificate, which is then one finding. */
export function checkCertificates(admins: AdminReport[], now: number): Check {
  const distinct = new Map<string, { use: string; name: string; expiresAt?: string; at: string[] }>();
  for (const { address, certificates } of admins) {
    for (const certificate of certificates) {
      const key = JSON.stringify(certificate);
      if (!distinct.has(key)) distinct.set(key, { ...certificate, at: [] });
      distinct.get(key)?.at.push(address);
    }
  }
  const findings = [...distinct.values()].flatMap(({ use, name, expiresAt, at }): Finding | [] => {
    const left = (timestampMs(expiresAt) ?? 0) - now;
    const words = USES[use];
    if (left > EXPIRY_WARNING_MS || !words) return [];
    return {
      severity: left < URGENT_MS ? "problem" : "warning",
      reason: "CERTIFICATE_EXPIRING",
      subject: name,
      message: `The ${words.noun} "${name}", seen at ${someOf(at)}, ${left < 0 ? "ended" : "ends"} on ${formatTime(expiresAt)}.`,
      fix: words.fix,
    };
  });
  const looked = distinct.size ? counted(distinct.size, "certificate") : "none, since TLS is off";
  return { name: "certificates", looked, findings };
}
