"""Where the admins are, and who this executor is."""

import os
import socket
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

import grpc

# Each attempt gets a socket of its own, so that it inherits no dead connection and no backoff.
CHANNEL_OPTIONS = [("grpc.use_local_subchannel_pool", 1), ("grpc.enable_http_proxy", 0)]


class StartError(Exception):
    """The executor cannot start without a person's help."""


@dataclass(frozen=True)
class Settings:
    admins: Sequence[str]
    """gRPC addresses, tried in turn."""
    app: str
    token: str = field(default="", repr=False)
    name: str = field(default_factory=socket.gethostname)
    """The same across restarts."""
    labels: Sequence[str] = ()
    """What jobs may require of it, such as "zone=a"."""
    capacity: int = 100
    grace_period_s: float = 20
    ca: str = ""
    """This and the next two are paths of PEM files. A CA or a certificate turns TLS on."""
    client_cert: str = ""
    client_key: str = ""

    @classmethod
    def from_environment(cls) -> Self:
        def get(name: str) -> str:
            return os.environ.get(f"TICKWHEEL_{name}", "").strip()

        return cls(
            admins=get("ADMIN").replace(",", " ").split() or ["localhost:7070"],
            app=get("APP"),
            token=get("TOKEN"),
            name=get("NAME") or socket.gethostname(),
            labels=[label for label in get("LABELS").split(",") if label.strip()],
            ca=get("CA"),
            client_cert=get("CLIENT_CERT"),
            client_key=get("CLIENT_KEY"),
        )

    def check(self) -> None:
        if not self.app or not (self.token or self.client_cert):
            raise StartError("An executor needs TICKWHEEL_APP, and TICKWHEEL_TOKEN or a client certificate.")
        if bool(self.client_cert) != bool(self.client_key):
            raise StartError("A client certificate and its key go together: give both or neither.")

    def metadata(self) -> tuple[tuple[str, str], ...]:
        pairs = ("xxl-job-appname", self.app), ("xxl-job-access-token", self.token)
        return tuple(pair for pair in pairs if pair[1])

    def channel(self, address: str) -> grpc.aio.Channel:
        """Reads the TLS files each time, so that renewed ones need no restart."""
        if not self.ca and not self.client_cert:
            return grpc.aio.insecure_channel(address, CHANNEL_OPTIONS)
        paths = self.ca, self.client_key, self.client_cert
        ca, key, cert = (Path(path).read_bytes() if path else None for path in paths)
        return grpc.aio.secure_channel(address, grpc.ssl_channel_credentials(ca, key, cert), CHANNEL_OPTIONS)
