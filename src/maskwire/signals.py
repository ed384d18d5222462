"""SIGHUP and SIGTERM, for a server that runs in the main thread. Under `maskwire run` they are the program's."""

import asyncio
import os
import signal
import threading
from collections.abc import Callable, Coroutine
from typing import Any

Job = Callable[[], Coroutine[Any, Any, None]]
# The event loop holds its tasks only weakly.
_tasks: set[asyncio.Task[None]] = set()
_held: set[int] = set()


def has_terminal() -> bool:
    try:
        os.close(os.open("/dev/tty", os.O_RDONLY))
    except OSError:
        return False
    return True


def ends_with_its_terminal() -> bool:
    """A closed terminal sends SIGHUP too, and should end the proxy unless `nohup` started it."""
    return hasattr(signal, "SIGHUP") and signal.getsignal(signal.SIGHUP) is not signal.SIG_IGN and has_terminal()


def _on_signal(number: int, job: Job) -> None:
    loop = asyncio.get_running_loop()

    def start() -> None:
        _tasks.add(task := loop.create_task(job()))
        task.add_done_callback(_tasks.discard)

    if threading.current_thread() is threading.main_thread():
        signal.signal(number, lambda *_: loop.is_closed() or loop.call_soon_threadsafe(start))


def hold_reload_signal() -> None:
    """SIGHUP would end a server that listens and cannot reload yet. This keeps it for `on_reload_signal`."""
    is_tied = ends_with_its_terminal()

    def hold_or_end(number: int, _: object) -> None:
        if is_tied and not has_terminal():
            raise SystemExit
        _held.add(number)

    if hasattr(signal, "SIGHUP") and signal.getsignal(signal.SIGHUP) is signal.SIG_DFL:
        signal.signal(signal.SIGHUP, hold_or_end)


def on_reload_signal(reload: Job) -> None:
    is_tied = ends_with_its_terminal()

    async def reload_or_end() -> None:
        if is_tied and not has_terminal():
            signal.raise_signal(signal.SIGTERM)
        else:
            await reload()

    if hasattr(signal, "SIGHUP"):
        _on_signal(signal.SIGHUP, reload_or_end)
    while _held:
        signal.raise_signal(_held.pop())


def delay_termination(drain: Job) -> None:
    """The server closes its port as soon as it hears of SIGTERM, so it hears of it only after `drain`."""
    servers_own = signal.getsignal(signal.SIGTERM)

    async def drain_and_end() -> None:
        await drain()
        if callable(servers_own):
            servers_own(signal.SIGTERM, None)

    _on_signal(signal.SIGTERM, drain_and_end)
