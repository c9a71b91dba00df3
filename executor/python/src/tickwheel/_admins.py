"""Calls to whichever admin answers."""

import importlib
import math
import pkgutil
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TypeVar

import grpc
from google.protobuf.message import Message

from . import v1
from ._errors import TickwheelError, from_grpc
from ._run import current_run
from ._settings import Access
from ._text import MIB

ATTEMPT_SECONDS = 10.0
"""After this long a call is made again elsewhere, since its admin may have frozen."""
LONGEST_PAUSE_SECONDS = 2.0

_CALLS_PER_CONNECTION = 100
"""Proxies commonly make a connection's further calls wait."""
_CHANNEL_OPTIONS = [
    # A socket of its own, so that it inherits no dead connection and no backoff.
    ("grpc.use_local_subchannel_pool", 1),
    ("grpc.enable_http_proxy", 0),
    ("grpc.service_config_disable_resolution", 1),
    ("grpc.max_receive_message_length", 32 * MIB),
]

Response = TypeVar("Response", bound=Message)


def dial(address: str, access: Access) -> grpc.Channel:
    """Reads the TLS files each time, so that renewed ones need no restart."""
    if not access.ca and not access.client_cert:
        return grpc.insecure_channel(f"dns:///{address}", _CHANNEL_OPTIONS)
    paths = access.ca, access.client_key, access.client_cert
    try:
        ca, key, cert = (Path(path).read_bytes() if path else None for path in paths)
    except OSError as error:
        raise TickwheelError(f"A TLS file cannot be read: {error}", "INVALID_ARGUMENT") from None
    return grpc.secure_channel(f"dns:///{address}", grpc.ssl_channel_credentials(ca, key, cert), _CHANNEL_OPTIONS)


def credentials_of(access: Access) -> tuple[tuple[str, str], ...]:
    if not access.app:
        return (("authorization", f"Bearer {access.token}"),) if access.token else ()
    pairs = ("xxl-job-appname", access.app), ("xxl-job-access-token", access.token)
    return tuple(pair for pair in pairs if pair[1])


@dataclass
class _Connection:
    """Calls share it. Once it is full or has failed it gets no new ones, and the last to leave closes it."""

    address: str
    channel: grpc.Channel
    calls: int = 0


class Admins:
    """Asks the address that answered last. Within a handler, the run's abort ends a call."""

    def __init__(self, access: Access) -> None:
        self.access = access
        self._address = access.addresses[0]
        self._connection: _Connection | None = None
        self._lock = threading.RLock()
        self._closed = False

    def close(self) -> None:
        """An attempt that is under way goes on, but no other begins."""
        with self._lock:
            self._closed = True
            self._retire_connection()

    def once(self, request: Message, response_type: type[Response], timeout: float | None) -> Iterator[Response]:
        """The answers to one attempt. On the wire, a plain call is a stream with one answer."""
        path = _path_of(request, response_type)
        run = current_run.get()
        answered = False
        with self._connected() as connection:
            method = connection.channel.unary_stream(path, type(request).SerializeToString, response_type.FromString)
            call = method(request, timeout=timeout, metadata=credentials_of(self.access))
            try:
                with run.on_abort(call.cancel) if run else nullcontext():
                    for response in call:
                        answered = True
                        yield response
            except grpc.RpcError as cause:
                if run:
                    run.raise_if_aborted()
                error = from_grpc(cause, connection.address)
                if error.passing and not (answered and error.code == "DEADLINE_EXCEEDED"):
                    self._pass_over(connection)
                raise error from None
            finally:
                call.cancel()

    def repeating(
        self, request: Message, response_type: type[Response], patience: float, timeout: float = ATTEMPT_SECONDS
    ) -> Iterator[Response]:
        """Asks again until an attempt ends well. It gives up once every admin has failed and `patience` has passed."""
        failures, heard_at = 0, time.monotonic()
        while True:
            try:
                for response in self.once(request, response_type, timeout):
                    failures, heard_at = 0, time.monotonic()
                    yield response
                return
            except TickwheelError as error:
                failures += 1
                exhausted = failures > len(self.access.addresses) and time.monotonic() - heard_at >= patience
                if exhausted or not error.passing:
                    raise
            run = current_run.get()
            (run.sleep if run else time.sleep)(min(LONGEST_PAUSE_SECONDS, 0.1 * failures))

    def ask(
        self, request: Message, response_type: type[Response], patience: float = math.inf, timeout: float = 60
    ) -> Response:
        """Only for a call that is harmless twice."""
        return list(self.repeating(request, response_type, patience, timeout))[-1]

    @contextmanager
    def _connected(self) -> Iterator[_Connection]:
        with self._lock:
            if self._closed:
                raise TickwheelError("This client has been closed.", "FAILED_PRECONDITION")
            if not self._connection or self._connection.calls >= _CALLS_PER_CONNECTION:
                self._connection = _Connection(self._address, dial(self._address, self.access))
            connection = self._connection
            connection.calls += 1
        try:
            yield connection
        finally:
            with self._lock:
                connection.calls -= 1
                unused = not connection.calls and connection is not self._connection
            if unused:
                connection.channel.close()

    def _pass_over(self, connection: _Connection) -> None:
        with self._lock:
            if connection.address == self._address:
                addresses = self.access.addresses
                self._address = addresses[(addresses.index(connection.address) + 1) % len(addresses)]
                self._retire_connection()

    def _retire_connection(self) -> None:
        connection, self._connection = self._connection, None
        if connection and not connection.calls:
            connection.channel.close()


def _path_of(request: Message, response_type: type[Message]) -> str:
    names = request.DESCRIPTOR.name, response_type.DESCRIPTOR.name
    if names not in _paths():
        raise TypeError(f"No call of the API takes {names[0]} and gives {names[1]}.")
    return _paths()[names]


@cache
def _paths() -> dict[tuple[str, str], str]:
    """No two calls of the API share a type of request."""
    files = [importlib.import_module(f"{v1.__name__}.{module.name}") for module in pkgutil.iter_modules(v1.__path__)]
    return {
        (method.input_type.name, method.output_type.name): f"/{service.full_name}/{method.name}"
        for file in files
        for service in file.DESCRIPTOR.services_by_name.values()
        for method in service.methods
    }
