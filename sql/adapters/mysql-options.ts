import { connect } from "node:net";
import type { ConnectionOptions } from "mysql2";
import { serverTls } from "./server-tls.js";
import type { ServerUrl } from "./server-url.js";

export function mysqlOptions({ kind: _, options, ...login }: ServerUrl): ConnectionOptions {
  const { host, port } = login;
  const tls = serverTls(options);
  const stream = (): object => {
    tls?.refresh();
    // mysql2 gives TLS no name for an IP address, and Node.js then checks the certificate against `_host` or "localhost".
    return Object.assign(connect({ host, port, noDelay: true, keepAlive: true }), { _host: host });
  };
  return {
    ...login,
    ...(tls && { ssl: tls.ssl, stream }),
    // MySQL 8 sends a password under a key that the server offers. On loopback nobody can swap that key on the way.
    allowPublicKeyRetrieval:
      /^(localhost|127(\.\d+){3}|::1)$/.test(host) || options.get("allowPublicKeyRetrieval") === "true",
  };
}
