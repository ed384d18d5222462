"""Handing jobs to worker processes. None is started until a file needs one."""

import asyncio
import sys
from asyncio.subprocess import DEVNULL, PIPE, Process
from collections.abc import Callable
from contextlib import suppress

import msgspec

from maskwire.attachments import limits
from maskwire.attachments.content import Answer, Draw, Read, UnreadableError

LENGTH_BYTES = 8
MOST_WORKERS = 3
_PIPE_BYTES = 1 << 22
# -P keeps the working folder, which may be a stranger's project, off the module path.
_COMMAND = (sys.executable, "-P", "-m", "maskwire.attachments.worker")


def framed(message: Read | Draw | Answer) -> bytes:
    encoded = msgspec.msgpack.encode(message)
    return len(encoded).to_bytes(LENGTH_BYTES) + encoded


class Workers:
    def __init__(self, report: Callable[[str], None] | None = None) -> None:
        self._report = report
        self._idle: list[Process] = []
        self._turns = asyncio.Semaphore(MOST_WORKERS)

    async def run(self, job: Read | Draw) -> Answer:
        async with self._turns:
            self._idle = [worker for worker in self._idle if worker.returncode is None]
            worker = self._idle.pop() if self._idle else await _start()
            try:
                answer = await _ask(worker, job, self._report)
            except BaseException:
                await _stop(worker)
                raise
            self._idle.append(worker)
        if answer.failure:
            raise UnreadableError(answer.failure)
        return answer

    async def close(self) -> None:
        while self._idle:
            await _stop(self._idle.pop())


async def _start() -> Process:
    # In a session of its own, a Ctrl-C that is meant for an agent does not reach it.
    return await asyncio.create_subprocess_exec(
        *_COMMAND, stdin=PIPE, stdout=PIPE, stderr=DEVNULL, limit=_PIPE_BYTES, start_new_session=True
    )


async def _stop(worker: Process) -> None:
    with suppress(ProcessLookupError):
        worker.kill()
    await worker.communicate()


async def _ask(worker: Process, job: Read | Draw, report: Callable[[str], None] | None) -> Answer:
    assert worker.stdin and worker.stdout
    try:
        async with asyncio.timeout(limits.MOST_SECONDS):
            worker.stdin.write(framed(job))
            await worker.stdin.drain()
            while True:
                length = int.from_bytes(await worker.stdout.readexactly(LENGTH_BYTES))
                answer = msgspec.msgpack.decode(await worker.stdout.readexactly(length), type=Answer)
                if not answer.progress:
                    return answer
                if report:
                    report(answer.progress)
    except TimeoutError:
        raise UnreadableError(f"reading it takes more than {limits.MOST_SECONDS} seconds") from None
    except (asyncio.IncompleteReadError, OSError):
        raise UnreadableError("its parser crashed") from None
