"""Uploads to a provider's file store. A form is turned into JSON, masked like any body, and turned back."""

import base64
import re
from dataclasses import replace
from hashlib import sha256
from io import BytesIO
from urllib.parse import quote

from python_multipart import FormParser
from python_multipart.exceptions import FormParserError
from python_multipart.multipart import Field, File, parse_options_header

from maskwire.conversation.outline import Memory
from maskwire.dialects import dialect_for
from maskwire.dialects.chat import CHAT
from maskwire.dialects.codec import Json, dumps, loads
from maskwire.dialects.dialect import Dialect
from maskwire.dialects.shapes import ID, MEDIA, UNKNOWN, Choice, Fields
from maskwire.errors import RefusedError

_KEY_BY_PURPOSE = {"batch": "lines", "fine-tune": "examples"}
_PLAIN_TYPE = re.compile(r"[\w.+-]+/[\w.+-]+")


def _dialect_of(line: Json) -> Dialect:
    return dialect_for(str(line.get("url")))


def _batch_lines(body: Json) -> list[dict[str, Json]]:
    return [line for file in body["files"] for line in file.get("lines", ())]


def _teach_each(body: Json) -> None:
    for line in _batch_lines(body):
        if teach := _dialect_of(line).teach:
            teach(line["body"])


_LINE = Choice(lambda line: Fields({"method": ID, "url": ID, "body": _dialect_of(line).request}))
_FILE = Fields(
    {"name": ID, "filename": UNKNOWN, "media_type": ID, "data": MEDIA, "lines": _LINE, "examples": CHAT.request}
)


def upload_dialect(around: Dialect) -> Dialect:
    """`around` is the dialect of the path, which knows the provider's errors."""
    return replace(
        around,
        name="upload",
        request=Fields({"files": _FILE}),
        memory=Memory.CALLER,
        reasons=_batch_lines,
        teach=_teach_each,
        strict_schemas=lambda body: (
            schema for line in _batch_lines(body) for schema in _dialect_of(line).strict_schemas(line["body"])
        ),
    )


def _lines_in(data: bytes, needs_body: bool) -> list[Json]:
    lines = []
    for number, raw in enumerate(data.removeprefix(b"\xef\xbb\xbf").splitlines(), 1):
        if raw.strip():
            try:
                lines.append(loads(raw))
            except (ValueError, RecursionError):
                raise RefusedError(f"line {number} of the file is not valid JSON in UTF-8") from None
            if type(lines[-1]) is not dict or (needs_body and type(lines[-1].get("body")) is not dict):
                raise RefusedError(f"line {number} of the file holds no request")
    return lines


def form_as_json(form: bytes, content_type: bytes) -> bytes:
    fields: list[Field] = []
    files: list[File] = []
    try:
        boundary = parse_options_header(content_type)[1].get(b"boundary")
        config = {"MAX_MEMORY_FILE_SIZE": len(form) + 1}  # nothing may go to a temporary file
        parser = FormParser("multipart/form-data", fields.append, files.append, boundary=boundary, config=config)
        parser.write(form)
        parser.finalize()
        if not boundary or b"--%s--" % boundary not in form[-len(boundary) - 64 :]:
            raise FormParserError
        pairs = [{(field.field_name or b"").decode(): (field.value or b"").decode()} for field in fields]
        purpose = next((pair["purpose"] for pair in pairs if "purpose" in pair), "")
        described = [_described(file, purpose) for file in files]
    except (FormParserError, UnicodeDecodeError):
        raise RefusedError("the upload is not a complete multipart form with its fields in UTF-8") from None
    return dumps({"fields": pairs, "files": described})


def _described(file: File, purpose: str) -> dict[str, Json]:
    assert isinstance(file.file_object, BytesIO)
    data, declared = file.file_object.getvalue(), _PLAIN_TYPE.match(file.content_type or "")
    return {
        "name": (file.field_name or b"").decode(),
        "filename": (file.file_name or b"").decode(),
        "media_type": declared[0] if declared else "application/octet-stream",
    } | (
        {key: _lines_in(data, key == "lines")}
        if (key := _KEY_BY_PURPOSE.get(purpose))
        else {"data": base64.b64encode(data).decode()}
    )


def boundary_for(form: bytes) -> str:
    """The same for the same upload, and no file can hold its own hash."""
    return sha256(form).hexdigest()[:40]


def _quoted(name: str) -> bytes:
    return re.sub(r'[\x00-\x1f"\\]', lambda special: quote(special[0]), name).encode()


def json_as_form(masked: bytes, boundary: str) -> bytes:
    body, parts = loads(masked), []
    for name, value in (pair for field in body["fields"] for pair in field.items()):
        parts.append(b'name="%s"\r\n\r\n%s' % (_quoted(name), value.encode()))
    for file in body["files"]:
        lines = file.get("lines") or file.get("examples") or ()
        data = base64.b64decode(file["data"]) if "data" in file else b"".join(dumps(line) + b"\n" for line in lines)
        # Providers refuse angle brackets in a file's name.
        names = _quoted(file["name"]), _quoted(re.sub("[<>]", "", file["filename"]))
        parts.append(
            b'name="%s"; filename="%s"\r\nContent-Type: %s\r\n\r\n%s' % (*names, file["media_type"].encode(), data)
        )
    opening = b"--%s\r\nContent-Disposition: form-data; " % boundary.encode()
    return b"".join(opening + part + b"\r\n" for part in parts) + b"--%s--\r\n" % boundary.encode()
