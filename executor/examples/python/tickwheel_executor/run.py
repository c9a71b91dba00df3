"""One call of a handler."""

import threading
import time
import traceback
from collections.abc import Callable
from typing import NamedTuple

from tickwheel.v1 import work_pb2 as work

MAX_LOG_BYTES = 64 * 1024
MAX_RESULT_BYTES = 16 * 1024
MAX_OUTPUT_BYTES = 64 * 1024
CUT_MARK = "[… cut]"
ROOM_BESIDE_MARK = MAX_RESULT_BYTES - len(CUT_MARK.encode())

Handler = Callable[["Run"], str | None]
"""Returning succeeds, and a returned string is the result's message. Raising fails."""


class Verdict(NamedTuple):
    outcome: work.Outcome.ValueType
    message: str


class Run:
    """What a handler gets."""

    def __init__(self, trigger: work.Trigger) -> None:
        self.trigger = trigger
        self.aborted = threading.Event()
        """Set by a timeout or kill. A long handler should watch it."""
        self.output: str | None = None
        """JSON for the steps that follow in a workflow. Its parents' outputs are in `trigger.inputs`."""
        self._log = bytearray()
        self._dropped_bytes = 0
        self._log_lock = threading.Lock()

    def log(self, line: str) -> None:
        with self._log_lock:
            self._log += f"{line}\n".encode(errors="replace")
            self._dropped_bytes += max(0, len(self._log) - MAX_LOG_BYTES)
            del self._log[:-MAX_LOG_BYTES]

    def log_page(self, cursor: int, limit: int = MAX_LOG_BYTES) -> work.LogPage:
        """What follows the cursor, up to the last `limit` bytes."""
        with self._log_lock:
            end = self._dropped_bytes + len(self._log)
            start = max(cursor, self._dropped_bytes, end - limit)
            text = self._log[start - self._dropped_bytes :].decode(errors="ignore")
        return work.LogPage(text=CUT_MARK + text if start > cursor else text, next_cursor=end, found=True)


class HeldRun(Run):
    """What the executor keeps until the handler has returned and the result is acknowledged."""

    def __init__(self, trigger: work.Trigger) -> None:
        super().__init__(trigger)
        self.started_at_ms = time.time_ns() // 1_000_000
        self.first_abort: Verdict | None = None
        self.result: work.RunResult | None = None
        self.returned = False
        self.acknowledged = False

    def call(self, handler: Handler | None) -> Verdict:
        if handler is None:
            return Verdict(work.OUTCOME_FAILED, f'This executor has no handler "{self.trigger.handler}".')
        try:
            message = str(handler(self) or "")
            if len((self.output or "").encode()) > MAX_OUTPUT_BYTES:
                return Verdict(work.OUTCOME_FAILED, "The output is larger than 64 KiB.")
            return Verdict(work.OUTCOME_SUCCEEDED, message)
        # Even sys.exit() in a handler must end its run.
        except BaseException as error:
            self.log(traceback.format_exc())
            return Verdict(work.OUTCOME_FAILED, "".join(traceback.format_exception_only(error)).strip())

    def end(self, verdict: Verdict) -> None:
        message = verdict.message.encode(errors="replace")
        if len(message) > MAX_RESULT_BYTES:
            message = message[:ROOM_BESIDE_MARK] + CUT_MARK.encode()
        self.result = work.RunResult(
            run_id=self.trigger.run_id,
            outcome=verdict.outcome,
            message=message.decode(errors="ignore"),
            started_at_ms=self.started_at_ms,
            ended_at_ms=time.time_ns() // 1_000_000,
            log_tail=self.log_page(0, ROOM_BESIDE_MARK).text,
            output=self.output if verdict.outcome == work.OUTCOME_SUCCEEDED else None,
            handler_still_running=not self.returned,
        )
