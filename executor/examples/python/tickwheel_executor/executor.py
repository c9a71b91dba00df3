"""Holds one stream at a time, until the process is told to stop."""

import asyncio
import contextlib
import itertools
import logging
import random
import signal
import time
from collections.abc import Callable, Mapping

import grpc
from tickwheel.v1 import session_pb2 as pb
from tickwheel.v1 import work_pb2 as work
from tickwheel.v1.session_pb2_grpc import SessionServiceStub

from .run import Handler, Verdict
from .runner import Runner
from .settings import Settings, StartError

REGISTRATION_LIMIT_S = 10.0
# For the first attempts after a stream, since a balancer may lead straight back to an admin that has frozen.
QUICK_LIMIT_S = 2.0
QUICK_ATTEMPTS = 3
FIRST_PAUSE_S = 0.1
# Far below the lease, so that an admin that is back hears from its executors in time.
LONGEST_PAUSE_S = 2.0
DELIVERY_LIMIT_S = 5
FAREWELL_LIMIT_S = 2
REFUSALS = grpc.StatusCode.UNAUTHENTICATED, grpc.StatusCode.PERMISSION_DENIED, grpc.StatusCode.INVALID_ARGUMENT

logger = logging.getLogger("tickwheel")


async def serve(settings: Settings, handlers: Mapping[str, Handler]) -> None:
    """Runs handlers until SIGTERM or SIGINT, and then drains and leaves. Raises StartError if it is turned down."""
    settings.check()
    executor = Executor(settings, handlers)
    stopping = asyncio.Event()
    for number in signal.SIGTERM, signal.SIGINT:
        asyncio.get_running_loop().add_signal_handler(number, stopping.set)
    tasks = asyncio.create_task(executor.keep_dialling()), asyncio.create_task(executor.stop_after(stopping))
    done, pending = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
    for task in pending:
        task.cancel()
    await done.pop()


class Executor:
    def __init__(self, settings: Settings, handlers: Mapping[str, Handler]) -> None:
        self._settings = settings
        self._runner = Runner(handlers, self._send)
        # None between streams. The silence limit bounds it: an admin that does not read echoes no heartbeat.
        self._outgoing: asyncio.Queue[pb.ConnectRequest] | None = None
        self._ever_registered = False
        self._leaving = False

    async def keep_dialling(self) -> None:
        pause, quick_attempts = FIRST_PAUSE_S, 0
        for address in itertools.cycle(self._settings.admins):
            limit_s = QUICK_LIMIT_S if quick_attempts > 0 else REGISTRATION_LIMIT_S
            quick_attempts -= 1
            try:
                async with self._settings.channel(address) as channel:
                    cause = await self._hold(channel, address, limit_s)
            except TimeoutError:
                cause = "the admin is silent"
            except (grpc.aio.AioRpcError, OSError) as error:
                cause = str(error) if isinstance(error, OSError) else f"{error.code().name}: {error.details()}"
                if not self._ever_registered and (isinstance(error, OSError) or error.code() in REFUSALS):
                    raise StartError(cause) from error
            registered, self._outgoing = self._outgoing is not None, None
            if self._leaving:
                return
            if registered:
                pause, quick_attempts = FIRST_PAUSE_S, QUICK_ATTEMPTS
            if cause or not registered:
                logger.warning("Reconnecting after %s failed: %s", address, cause)
                await asyncio.sleep(random.uniform(pause / 2, pause))
                pause = min(2 * pause, LONGEST_PAUSE_S)

    async def stop_after(self, stopping: asyncio.Event) -> None:
        await stopping.wait()
        held = self._runner.held

        def unacknowledged() -> int:
            return sum(not run.acknowledged for run in held.values())

        self._runner.draining = True
        self._send(pb.ConnectRequest(drain=pb.Drain()))
        await wait_until(lambda: not held, self._settings.grace_period_s)
        for run in held.values():
            self._runner.abort(run, Verdict(work.OUTCOME_FAILED, "The executor stopped before the run had finished."))
        if self._ever_registered:
            await wait_until(lambda: self._outgoing is not None and not unacknowledged(), DELIVERY_LIMIT_S)
        if unacknowledged():
            logger.warning("Stopping with %d results that no admin has acknowledged", unacknowledged())
        self._leaving = True
        self._send(pb.ConnectRequest(leave=pb.Leave(held_run_ids=list(held))))
        await wait_until(lambda: self._outgoing is None, FAREWELL_LIMIT_S)

    async def _hold(self, channel: grpc.aio.Channel, address: str, silence_limit_s: float) -> str | None:
        """Serves one stream. Returns why it ended, or None if the admin asked for a new one."""
        outgoing = asyncio.Queue[pb.ConnectRequest]()
        outgoing.put_nowait(pb.ConnectRequest(register=self._registration()))
        call = SessionServiceStub(channel).Connect(metadata=self._settings.metadata())

        async def write() -> None:
            # The reader below reports a failure.
            with contextlib.suppress(grpc.aio.AioRpcError, asyncio.InvalidStateError):
                while True:
                    await call.write(await outgoing.get())

        writer = asyncio.create_task(write())
        try:
            while isinstance(message := await asyncio.wait_for(call.read(), silence_limit_s), pb.ConnectResponse):
                if message.HasField("go_away"):
                    return None
                if message.HasField("registered"):
                    silence_limit_s = message.registered.silence_limit_ms / 1000
                    self._outgoing, self._ever_registered = outgoing, True
                    self._runner.greet()
                    self._keep_beating(outgoing, message.registered.heartbeat_interval_ms / 1000)
                    logger.info("Connected to %s", address)
                elif not self._leaving:
                    self._runner.obey(message)
            return "the admin ended the stream"
        finally:
            writer.cancel()
            call.cancel()

    def _registration(self) -> work.Registration:
        return work.Registration(
            instance_id=self._runner.instance_id,
            name=self._settings.name,
            handlers=list(self._runner.handlers),
            labels=self._settings.labels,
            capacity=self._settings.capacity,
            version="tickwheel-python-example",
        )

    def _keep_beating(self, outgoing: asyncio.Queue[pb.ConnectRequest], interval_s: float) -> None:
        if self._outgoing is outgoing and not self._leaving:
            self._runner.beat()
            asyncio.get_running_loop().call_later(interval_s, self._keep_beating, outgoing, interval_s)

    def _send(self, message: pb.ConnectRequest) -> None:
        """Between streams it drops the message: the next stream begins with all that matters."""
        if self._outgoing is not None:
            self._outgoing.put_nowait(message)


async def wait_until(condition: Callable[[], bool], limit_s: float) -> None:
    deadline = time.monotonic() + limit_s
    while time.monotonic() < deadline:
        if condition():
            return
        await asyncio.sleep(0.01)
