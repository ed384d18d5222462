"""The proxy's core with no socket and no event loop, on a store whose every call can be interleaved."""

import json
import types

from maskwire.dialects import dialect_for
from maskwire.errors import RefusedError
from maskwire.proxy.envelope import Envelope
from maskwire.proxy.pipeline import Pipeline
from maskwire.proxy.receipts import Receipt
from maskwire.proxy.work import Work
from maskwire.settings import Settings
from maskwire.stores.backend import Limits
from maskwire.stores.keys import new_key
from maskwire.stores.memory import MemoryBackend
from maskwire.stores.store import Store
from tests.support import wire

KEY = new_key()


@types.coroutine
def _pause():
    yield


class PausingBackend(MemoryBackend):
    def __init__(self, logs=10_000):
        super().__init__(Limits(logs, 3600), "")
        self.bytes_written = self.records_read = 0

    async def read(self, *arguments):
        await _pause()
        found = await super().read(*arguments)
        self.records_read += sum(len(page.records) for page in found.pages)
        await _pause()
        return found

    async def write(self, writes):
        await _pause()
        self.bytes_written += sum(len(record) for write in writes for record in write.records)
        written = await super().write(writes)
        await _pause()
        return written


def interleave(calls, choose=lambda count: 0):
    """Run coroutines to their ends. `choose` says which of those still running goes on next."""
    results, running = {}, list(enumerate(calls))
    while running:
        number, call = entry = running[choose(len(running))]
        try:
            call.send(None)
        except StopIteration as done:
            results[number] = done.value
            running.remove(entry)
    return [results[number] for number in range(len(results))]


class _WorkInPlace(Work):
    async def finish(self, is_heavy, work):
        return work()


class Result:
    def __init__(self, receipt, sent):
        self.conversation, self.sent = receipt.conversation, sent
        self.reply = self.refusal = None

    @property
    def texts(self):
        """Each message's text, as the provider got it."""
        items = [item for item in self.sent.get("messages") or self.sent["input"] if item.get("role") != "system"]
        return [item.get("content") for item in items]

    @property
    def got(self):
        return json.dumps(self.reply, ensure_ascii=False)


class Offline:
    """One proxy process. Another on the same `backend` is a replica, or this one after a restart."""

    def __init__(self, backend=None, **settings):
        self.backend = backend or PausingBackend()
        settings = Settings(store="memory", store_key=KEY, **settings)
        self.store = Store(settings)
        self.store.backend = self.backend
        self.pipeline = Pipeline(settings, self.store)
        self.pipeline.work = _WorkInPlace()

    async def exchange(self, dialect, body, model, name=None, caller="one"):
        """`model` is given what the provider got, and returns its reply."""
        headers = {b"authorization": caller.encode()} | ({b"x-mask-conversation": name.encode()} if name else {})
        envelope = Envelope(wire.PATHS[dialect], b"", list(headers.items()), headers, is_json=True)
        described, receipt = dialect_for(wire.PATHS[dialect]), Receipt(dialect)
        turn = await self.pipeline.prepare(json.dumps(body).encode(), described, envelope, "provider", receipt)
        result = Result(receipt, json.loads(turn.body))
        await _pause()
        try:
            result.reply = turn.reply.restore(model(result.sent), described.reply).body
        except RefusedError as refusal:
            result.refusal = str(refusal)
        await self.pipeline.record_reply(turn, with_words=True)
        return result

    def say(self, *turns, dialect="chat", name=None, caller="one", text="ok", call=None, thought=None, **fields):
        """The model answers with this text, call and thought."""
        reply, body = wire.reply(dialect, text, call, thought)[0], wire.request(dialect, turns, **fields)
        return interleave([self.exchange(dialect, body, lambda _: reply, name, caller)])[0]

    def forget(self, conversation):
        interleave([self.store.forget(conversation)])

    def switch(self, on):
        interleave([self.store.switch("masking", "", on)])
