"""Restoring a stream: bytes in, bytes out, however they are cut."""

from codecs import BOM_UTF8
from collections.abc import Sequence
from math import inf

from maskwire.dialects.codec import Json, dumps, loads
from maskwire.dialects.dialect import Channel, Delta, Events
from maskwire.dialects.reply import Reply
from maskwire.dialects.shapes import UNKNOWN, Role
from maskwire.errors import MaskwireError, ProviderError
from maskwire.masking.restoring import StreamRestorer


class _Text:
    """One channel's progress."""

    __slots__ = ("latest", "pieces", "restorer", "role", "tool")

    def __init__(self, role: Role, tool: str, restorer: StreamRestorer | None) -> None:
        self.role, self.tool, self.restorer = role, tool, restorer
        self.pieces: list[str] = []
        self.latest: Json = None


class Stream:
    """Server-sent events or, with `json_lines`, one JSON object a line.

    An event that needs no change is forwarded byte for byte. After an error the stream accepts nothing more.
    """

    def __init__(self, events: Events, reply: Reply, limit: int, json_lines: bool = False) -> None:
        self._events, self._reply, self._limit, self._json_lines = events, reply, limit, json_lines
        self._texts: dict[Channel, _Text] = {}
        self._unfinished: list[bytes] = []  # the start of a line
        self._lines: list[bytes] = []  # the start of an event
        self._buffered = self.text_length = 0
        self._is_at_start, self._after_carriage_return = True, False
        self._done = False
        self.failure: MaskwireError | None = None
        # Of a resumed stream, the number of the last event that the client has.
        self.already_sent: int | None = None

    @property
    def ended(self) -> bool:
        return self._done or self._events.ended

    def feed(self, chunk: bytes) -> bytes:
        out: list[bytes] = []
        if self._is_at_start:
            chunk, self._is_at_start = chunk.removeprefix(BOM_UTF8), not chunk
        try:
            if self.failure is None:
                self._split(chunk, out)
        except MaskwireError as error:
            out.append(self.fail(error))
        except (AttributeError, KeyError, TypeError, RecursionError):
            out.append(self.fail(ProviderError("the provider sent an event of an unexpected shape")))
        return b"".join(out)

    def finish(self) -> bytes:
        """The provider has closed the stream."""
        last = b"".join(self._unfinished)
        if last.startswith((b"data:", b"{")) and b"[DONE]" not in last and _parse(last.removeprefix(b"data:")) is None:
            return self.fail(ProviderError("the provider's stream broke off inside an event"))
        out = self.feed(b"\n\n") if last or self._lines else b""
        if self._events.must_end and not self.ended:
            return out + self.fail(ProviderError("the provider's stream ended before the reply was complete"))
        return out if self.failure else out + self._close((), {})

    def fail(self, error: MaskwireError) -> bytes:
        if self.failure:
            return b""
        self.failure = error
        return self._events.fail(error.status, f"maskwire: {error}")

    def hand_over_texts(self) -> None:
        """Give the reply the whole text of each channel, as the provider wrote it."""
        for text in self._texts.values():
            self._reply.note_written("".join(text.pieces), text.role, text.tool)

    def _split(self, chunk: bytes, out: list[bytes]) -> None:
        if self._after_carriage_return and chunk.startswith(b"\n"):
            chunk = chunk[1:]
        self._after_carriage_return = chunk.endswith(b"\r")
        if b"\r" in chunk:
            chunk = chunk.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        *lines, rest = chunk.split(b"\n")
        if lines and self._unfinished:
            lines[0] = b"".join([*self._unfinished, lines[0]])
            self._unfinished.clear()
        held = self._lines
        for line in lines:
            if self._json_lines:
                if line:
                    self._event([line], 0, b"", out)
            elif not line:
                self._frame(held, out)
                held.clear()
            elif line[0] == 58 and not held:  # a comment
                out.append(line + b"\n")
            else:
                held.append(line)
        if rest:
            self._unfinished.append(rest)
        self._buffered = self._buffered + len(chunk) if held or self._unfinished else 0
        if self._buffered > self._limit:
            self._buffered = sum(map(len, held)) + sum(map(len, self._unfinished))
            if self._buffered > self._limit:
                raise ProviderError("an event from the provider is larger than MASKWIRE_MAX_BODY_MB")

    def _frame(self, lines: list[bytes], out: list[bytes]) -> None:
        if lines and lines[-1].startswith(b"data:") and (len(lines) == 1 or (len(lines) == 2 and lines[0][0] == 101)):
            self._event(lines, len(lines) - 1, b"data: ", out)
            return
        data = [line[5:].removeprefix(b" ") for line in lines if line.startswith(b"data:")]
        if data and (len(data) == 1 or _parse(b"\n".join(data)) is not None):
            others = [line for line in lines if not line.startswith(b"data:")]
            self._event([*others, b"data: " + b" ".join(data)], len(others), b"data: ", out)
        else:
            self._reply.refuse_unread(b"\n".join(lines))
            out.append(b"\n".join([*lines, b""]) + b"\n" if lines else b"\n")

    def _event(self, lines: list[bytes], place: int, prefix: bytes, out: list[bytes]) -> None:
        data = lines[place][5:] if prefix else lines[place]
        event = _parse(data)
        if type(event) is dict:
            if self.already_sent is not None and event.get("sequence_number", inf) <= self.already_sent:
                self._restore(event, [])
                return
            if self._restore(event, out):
                lines[place] = prefix + dumps(event)
        elif data.strip() == b"[DONE]":
            self._done = True
            out.append(self._close((), {}))
        elif type(event) is list and (restored := self._reply.restore(event, UNKNOWN)).is_changed:
            lines[place] = prefix + dumps(restored.body)
        else:
            self._reply.refuse_unread(data)
        out.append(b"\n".join(lines) + (b"\n\n" if prefix else b"\n"))

    def _restore(self, event: dict[str, Json], out: list[bytes]) -> bool:
        parts = self._events.read(event)
        changed = False
        for delta in parts.deltas:
            text = self._texts.get(delta.channel) or self._open(delta)
            piece = delta.holder.get(delta.key)
            if not piece:
                continue
            self.text_length += len(piece) + 64
            if self.text_length < self._limit:
                text.pieces.append(piece)
            if text.restorer:
                text.latest = event
                restored = text.restorer.feed(piece)
                if restored is not piece and restored != piece:
                    delta.holder[delta.key], changed = restored, True
        if parts.closes:
            here = {delta.channel: delta for delta in parts.deltas if type(delta.holder.get(delta.key)) is str}
            changed |= bool(here)
            out += [self._close(prefix, here) for prefix in parts.closes]
        if parts.has_other_text:
            changed |= self._restore_other_text(event, parts.closes)
        return changed

    def _restore_other_text(self, event: dict[str, Json], closed: Sequence[Channel]) -> bool:
        tool = next((text.tool for channel, text in self._texts.items() if channel in closed), "")
        changed = self._reply.restore(event, self._events.shape, tool).is_changed
        for channel, annotations in self._events.citations(event):
            if annotations and channel in self._texts:
                changed |= self._reply.move_citations(annotations, "".join(self._texts[channel].pieces))
        return changed

    def _open(self, delta: Delta) -> _Text:
        restorer, destination = self._reply.restorer, self._reply.destination(delta.role, delta.tool)
        piecewise = StreamRestorer(restorer, destination) if restorer and destination else None
        text = self._texts[delta.channel] = _Text(delta.role, delta.tool, piecewise)
        return text

    def _close(self, prefix: Channel, here: dict[Channel, Delta]) -> bytes:
        """Release held tails: into the closing event if it has a delta of theirs, or else just before it."""
        carriers = []
        for channel, text in self._texts.items():
            if text.restorer and text.restorer.held and channel[: len(prefix)] == prefix:
                if delta := here.get(channel):
                    delta.holder[delta.key] += text.restorer.flush()
                else:
                    carrier = self._events.carry(channel, text.latest, text.restorer.flush())
                    is_framed = self._json_lines and not carrier.startswith(b"{")
                    carriers.append(carrier.partition(b"data: ")[2][:-1] if is_framed else carrier)
        return b"".join(carriers)


def _parse(data: bytes) -> Json:
    try:
        return loads(data, "replace")
    except ValueError:
        return None
