"""The process that parses files, so that a parser which crashes, hangs or swells costs only its own file.

It reads jobs from standard input until that closes. Each message is its length and then MessagePack.
"""

import os
import sys
import time
from collections.abc import Callable
from contextlib import suppress

import msgspec

from maskwire.attachments.content import Answer, Draw, Read, UnreadableError
from maskwire.attachments.formats import read_file
from maskwire.attachments.images import draw
from maskwire.attachments.limits import MOST_MEMORY_MB
from maskwire.attachments.workers import LENGTH_BYTES, framed

_REPORT_SECONDS = 0.2


def _answer(job: Read | Draw, send: Callable[[bytes], None]) -> bytes:
    last_report = time.monotonic()

    def report(progress: str) -> None:
        nonlocal last_report
        if time.monotonic() - last_report > _REPORT_SECONDS:
            last_report = time.monotonic()
            send(framed(Answer(progress=progress)))

    try:
        if isinstance(job, Read):
            return framed(Answer(read_file(job.data, job.is_mail, report)))
        return framed(Answer(data=draw(job.data, job.covers)))
    except UnreadableError as error:
        return framed(Answer(failure=str(error)))
    except MemoryError:
        return framed(Answer(failure=f"reading it takes more than {MOST_MEMORY_MB} MB of memory"))
    except Exception as error:  # its message may quote the file
        return framed(Answer(failure=f"it is damaged ({type(error).__name__})"))


def main() -> None:
    with suppress(ImportError, ValueError, OSError):  # not every system has this limit
        import resource

        resource.setrlimit(resource.RLIMIT_DATA, (MOST_MEMORY_MB << 20,) * 2)
    # Whatever a library prints must not end up among the answers.
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    decode = msgspec.msgpack.Decoder(Read | Draw).decode

    def send(message: bytes) -> None:
        answers.write(message)
        answers.flush()

    while length := int.from_bytes(sys.stdin.buffer.read(LENGTH_BYTES)):
        send(_answer(decode(sys.stdin.buffer.read(length)), send))


if __name__ == "__main__":
    main()
