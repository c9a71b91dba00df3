"""A hello world, with the handlers that `tickwheel conformance` calls."""

import asyncio
import logging
import sys
import time

from tickwheel_executor import Handler, Run, Settings, StartError, serve


def hello(run: Run) -> str:
    trigger = run.trigger
    run.log(f"Hello, {trigger.param}")
    return f"Hello, {trigger.param}, from shard {trigger.shard_index}/{trigger.shard_total}"


def relay(run: Run) -> None:
    """As a step of a workflow, it hands its parents' outputs on."""
    run.output = run.trigger.inputs or None


def fail(run: Run) -> None:
    raise RuntimeError(run.trigger.param)


def sleep(run: Run) -> None:
    """Returns as soon as it is aborted, as every long handler should."""
    run.log("sleeping")
    run.aborted.wait(int(run.trigger.param) / 1000)


def stubborn(run: Run) -> None:
    """Ignores a timeout or kill."""
    time.sleep(int(run.trigger.param) / 1000)


HANDLERS: dict[str, Handler] = {"hello": hello, "relay": relay, "fail": fail, "sleep": sleep, "stubborn": stubborn}

if __name__ == "__main__":
    logging.basicConfig(level=logging.INFO)
    try:
        asyncio.run(serve(Settings.from_environment(), HANDLERS))
    except StartError as error:
        sys.exit(f"error: {error}")
