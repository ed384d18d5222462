"""One contract for the three backends."""

import asyncio

import pytest

from maskwire.stores.backend import TAG, Limits, Mode, Position, Write, stamps_for
from maskwire.stores.memory import MemoryBackend
from maskwire.stores.redis import RedisBackend
from maskwire.stores.sqlite import SqliteBackend

A, B, C = (bytes([byte]) * TAG + b"\0\xff" for byte in b"abc")


class Driver:
    def __init__(self, backend, run):
        self.backend, self.run = backend, run

    def write(self, log, *records, after=(), **options):
        """Whether it was written, and the page. `after` are the records that the writer knows."""
        written = self.run(self.backend.write([Write(position(log, after), records, **options)]))
        return written.is_done, written.pages[0].start, list(written.pages[0].records)

    def read(self, log, after=(), is_use=True):
        (page,) = self.run(self.backend.read([position(log, after)], is_use=is_use)).pages
        return page.start, list(page.records)

    def leads_to(self, *keys):
        return self.run(self.backend.read([], keys)).leads_to

    def live(self):
        return [name for name, _ in self.run(self.backend.conversations(9))]


def position(log, known):
    return Position(log, len(known), known[-1][:TAG] if known else b"")


@pytest.fixture(params=["memory", "sqlite", "redis"])
def new_store(request, tmp_path):
    with asyncio.Runner() as runner:
        backends = []

        def make(logs=10, idle=60):
            limits = Limits(logs, idle)
            if request.param == "redis":
                backends.append(RedisBackend(limits, stamps_for("a"), request.getfixturevalue("new_redis")().url))
            elif request.param == "sqlite":
                backends.append(SqliteBackend(limits, stamps_for("a"), tmp_path / "s.db"))
            else:
                backends.append(MemoryBackend(limits, stamps_for("a")))
            return Driver(backends[-1], runner.run)

        yield make
        for backend in backends:
            runner.run(backend.close())


def test_appending_returns_what_the_caller_has_not_seen(new_store):
    store = new_store()
    assert (store.read("c1"), store.live()) == ((0, []), [])
    assert store.write("c1", A) == (True, 0, [A])
    assert store.write("c1", B) == (True, 0, [A, B])
    assert store.write("c1", C, after=[A]) == (True, 1, [B, C])
    assert store.read("c1", after=[A, B]) == (2, [C])


def test_nothing_is_appended_to_a_log_that_has_become_another(new_store):
    store = new_store()
    store.write("c1", A)
    assert store.write("c1", C, after=[B]) == store.write("c1", C, after=[A, A]) == (False, 0, [A])
    assert store.write("c2", C, after=[A]) == (False, 0, [])


@pytest.mark.parametrize(("mode", "result"), [(Mode.APPEND_NEXT, [A, B, C]), (Mode.REPLACE, [C])])
def test_some_writes_need_the_whole_log_to_be_known(new_store, mode, result):
    store = new_store()
    store.write("s1", A, B)
    assert store.write("s1", C, after=[A], mode=mode) == (False, 1, [B])
    assert store.write("s1", C, after=[A, B], mode=mode)[0]
    assert store.read("s1") == (0, result)


def test_writes_are_made_together_or_not_at_all(new_store):
    store = new_store()
    store.write("c1", A)
    writes = [Write(Position("s1"), [B], keys=["x"]), Write(Position("c1"), [B], Mode.APPEND_NEXT)]
    assert not store.run(store.backend.write(writes)).is_done
    assert (store.read("s1"), store.leads_to("x")) == ((0, []), {})


def test_a_key_leads_to_its_latest_log_and_then_to_the_others(new_store):
    store = new_store()
    store.write("c1", A, keys=["x"])
    store.write("c2", A, keys=["x"], reply=B)
    store.write("c3", A, spare_keys=["x"])
    assert store.run(store.backend.reply("c2")) == B
    for log in ("c2", "c1", "c3"):
        assert store.leads_to("unknown", "x") == {"x": log}
        assert [store.run(store.backend.delete(log)) for _ in range(2)] == [True, False]
    assert (store.leads_to("x"), store.run(store.backend.reply("c2"))) == ({}, None)


def test_the_least_recently_used_goes_first(new_store):
    store = new_store(logs=2)
    for name in ("s1", "c1", "c2", "c1", "c3"):
        store.write(name, A)
    store.read("c1", is_use=False)
    assert store.live() == ["c3", "c1"]
    assert [store.read(name)[1] for name in ("c2", "s1")] == [[], [A]]


def test_idle_logs_expire_and_switches_do_not(new_store):
    store = new_store(idle=0.1)
    for name in ("c1", "c2", "w"):
        store.write(name, A, reply=B)
    store.run(asyncio.sleep(0.15))
    assert store.write("c1", C) == (True, 0, [C])
    store.run(store.backend.sweep())
    assert (store.run(store.backend.reply("c2")), store.read("w")) == (None, (0, [A]))


def test_sqlite_keeps_a_write_whose_request_is_cancelled_or_whose_store_closes(tmp_path):
    def open_store():
        return SqliteBackend(Limits(100, 60), stamps_for("a"), tmp_path / "s.db")

    async def write_and_reopen():
        store, logs = open_store(), [Position(f"c{number}") for number in range(20)]
        await store.read(logs)
        await store.read(logs)
        writes = [asyncio.create_task(store.write([Write(log, [A])])) for log in logs]
        await asyncio.sleep(0)
        writes[0].cancel()
        await store.close()
        store = open_store()
        pages = (await store.read(logs)).pages
        await store.close()
        return [list(page.records) for page in pages]

    assert asyncio.run(write_and_reopen()) == [[A]] * 20
