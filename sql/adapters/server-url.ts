import { unescape as unescapeText } from "node:querystring";
import { DatabaseRefused } from "../errors.js";

export type ServerKind = "mysql" | "postgres";

export interface ServerUrl {
  kind: ServerKind;
  host: string;
  port: number;
  user: string;
  password: string;
  database: string;
  options: URLSearchParams;
}

export const TLS_OPTIONS = ["tls", "ca", "cert", "key"];

const KINDS = {
  mysql: { schemes: ["mysql:", "mariadb:"], port: 3306, options: [...TLS_OPTIONS, "allowPublicKeyRetrieval"] },
  postgres: { schemes: ["postgres:", "postgresql:"], port: 5432, options: TLS_OPTIONS },
};

/** The error never repeats the URL, which may hold a password. */
export function parseServerUrl(text: string, kinds: ServerKind[] = ["mysql", "postgres"]): ServerUrl {
  const url = URL.parse(text.trim());
  const kind = kinds.find((each) => KINDS[each].schemes.includes(url?.protocol ?? ""));
  const refuse = (cause: string): Error => {
    const forms = (kind ? [kind] : kinds).map((each) => `${each}://user:password@host:${KINDS[each].port}/name`);
    return new DatabaseRefused("DATABASE_URL_INVALID", `The database URL ${cause}: write it as ${forms.join(" or ")}.`);
  };
  // Such a character ends the address early, and what is left of it makes no sense.
  if (!url?.pathname && /:\/\/[^/?#]*[/?#][^@]*@/.test(text))
    throw refuse("has /, ? or # in its password, where they must be %2F, %3F and %23");
  if (!url) throw refuse("is not a URL");
  if (!kind) throw refuse(`does not start with ${kinds.map((each) => `${each}://`).join(" or ")}`);
  if (url.pathname.length < 2) throw refuse("names no database");
  const options = kind === "postgres" ? fromLibpq(url.searchParams, refuse) : url.searchParams;
  for (const name of options.keys()) {
    if (!KINDS[kind].options.includes(name)) throw refuse(`has the unknown option "${name}"`);
  }
  if (!/^(true)?$/i.test(options.get("tls") ?? "")) throw refuse("may have tls=true or no tls option");
  return {
    kind,
    host: url.hostname.replace(/^\[|\]$/g, "") || "localhost",
    port: Number(url.port || KINDS[kind].port),
    user: unescapeText(url.username),
    password: unescapeText(url.password),
    database: unescapeText(url.pathname.slice(1)),
    options,
  };
}

/** The URLs that PostgreSQL's hosts hand out have their own names for the TLS options. */
function fromLibpq(given: URLSearchParams, refuse: (cause: string) => Error): URLSearchParams {
  const ours = new Map(Object.entries({ sslrootcert: "ca", sslcert: "cert", sslkey: "key" }));
  const options = new URLSearchParams();
  for (const [name, value] of given) {
    if (name !== "sslmode") options.set(ours.get(name) ?? name, value);
    else if (/^(require|verify-ca|verify-full)$/i.test(value)) options.set("tls", "true");
    else if (!/^disable$/i.test(value)) throw refuse("may have sslmode=verify-full or sslmode=disable");
  }
  return options;
}
