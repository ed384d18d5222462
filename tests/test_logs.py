import io
import logging

import pytest

from maskwire import RedactingFilter
from tests.support.invented import CARD, MAIL, PASSWORD


@pytest.fixture
def logged():
    stream, logger = io.StringIO(), logging.Logger("app")
    handler = logging.StreamHandler(stream)
    handler.setFormatter(logging.Formatter("%(message)s %(user)s", defaults={"user": ""}))
    handler.addFilter(RedactingFilter())
    logger.addHandler(handler)
    return logger, lambda: stream.getvalue().strip()


@pytest.mark.parametrize(
    ("arguments", "line"),
    [
        (("to %s in %d ms", MAIL, 7), "to [REDACTED:EMAIL] in 7 ms"),
        (("password=%s", PASSWORD), "password=[REDACTED:SECRET]"),
        (("card %d", int(CARD)), "card [REDACTED:BANK_CARD]"),
        (("%(to)s 100%%", {"to": MAIL}), "[REDACTED:EMAIL] 100%"),
        (("too few %s %s", MAIL), "too few %s %s ('[REDACTED:EMAIL]',)"),
    ],
)
def test_messages_and_arguments(logged, arguments, line):
    logger, output = logged
    logger.info(*arguments)
    assert output() == line


def test_tracebacks_and_extra_fields(logged):
    logger, output = logged
    try:
        raise KeyError(MAIL)
    except KeyError:
        logger.exception("failed", extra={"user": {"password": PASSWORD, "id": 7}})
    assert output().startswith("failed {'password': '[REDACTED:SECRET]', 'id': 7}\nTraceback")
    assert output().endswith("KeyError: '[REDACTED:EMAIL]'")


def test_arguments_that_cannot_be_printed_raise_nothing(logged):
    class Broken:
        def __str__(self):
            raise RuntimeError

    logger, output = logged
    logger.info("%d", float("inf"))
    logger.info("%s", Broken(), extra={"user": [Broken()]})
    assert output().startswith("%d (inf,)") and output().count("\n") == 1
