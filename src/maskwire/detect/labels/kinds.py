"""What a label can say about its value."""

from enum import Enum
from typing import NamedTuple


class Kind(Enum):
    """Each has the key that the language files use, and the type of its placeholders."""

    PASSWORD = "password", "SECRET"
    SECRET = "secret", "SECRET"
    TOKEN = "token", "SECRET"
    MAYBE_KEY = "maybe-key", "SECRET"
    CODE = "code", "SECRET"  # a PIN, a card's security code or a one-time code
    WALLET_PHRASE = "wallet-phrase", "SECRET"
    PHONE = "phone", "PHONE"
    SSN = "ssn", "SSN"
    PERSONAL_NUMBER = "personal-number", "ID_CARD"
    BANK_ACCOUNT = "bank-account", "BANK_ACCOUNT"
    BANK_CARD = "bank-card", "BANK_CARD"
    BIRTH_DATE = "birth-date", "BIRTH_DATE"
    NAME = "name", "PERSON"
    ADDRESS = "address", "ADDRESS"
    POSTCODE = "postcode", "ADDRESS"
    USERNAME = "username", "USERNAME"
    PLATE = "plate", "PLATE"
    DEVICE = "device", "DEVICE"
    LOCATION = "location", "LOCATION"
    # An address gives itself away, so this label only shows that a line heads a table.
    EMAIL = "email", ""
    NOTHING = "nothing", ""
    USERS_OWN = "fields", ""

    def __init__(self, key: str, placeholder_type: str) -> None:
        self.key, self.placeholder_type = key, placeholder_type

    __hash__ = object.__hash__  # an enum's own is written in Python, and a table asks for it in every cell


SECRET_KINDS = (Kind.PASSWORD, Kind.SECRET, Kind.TOKEN, Kind.MAYBE_KEY)


class Label(NamedTuple):
    kind: Kind
    type: str
    # Its words often mean something else, so the value has to be more telling.
    is_weak: bool = False


def label_of(kind: Kind, is_weak: bool = False) -> Label:
    return Label(kind, kind.placeholder_type, is_weak)
