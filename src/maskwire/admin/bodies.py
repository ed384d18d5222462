"""What the admin endpoints have in common."""

from typing import Any

from pydantic import BaseModel, ConfigDict

Reply = dict[str, Any]


class Body(BaseModel):
    # A misspelt `conversation` must not switch masking off for everyone.
    model_config = ConfigDict(extra="forbid", frozen=True)


class Text(Body):
    text: str
