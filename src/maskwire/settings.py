"""Every setting, declared once. Flags, variables, the config file and the reference page derive from here."""

import base64
import re
from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self, TypeVar

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    SecretStr,
    ValidationError,
    create_model,
    field_validator,
    model_validator,
)
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from maskwire.detect.rules import REGIONS
from maskwire.detect.spans import DEFAULT_ENTITIES, OPTIONAL_ENTITIES, type_name, type_of_entity
from maskwire.errors import SettingsError
from maskwire.setting_types import (
    PRESETS,
    Allowance,
    AnyCase,
    Labels,
    ListOf,
    Phrase,
    Type,
    Upstream,
    UserPath,
    split_list,
)

MAKE_A_KEY = "make one with: maskwire key"
PREFIX = "MASKWIRE_"
DETECTION = ("entities", "regions", "keywords", "allow", "rules", "fields", "secret_files", "ner_model")


def spelled(kind: str) -> str:
    """`BANK_CARD` as settings spell it."""
    return kind.lower().replace("_", "-")


class RuleSettings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    type: Type
    pattern: str = Field(repr=False)
    group: int | str = 0
    name: str = ""


class MaskingSettings(BaseModel):
    """What `Masker` takes."""

    model_config = ConfigDict(extra="forbid", frozen=True, hide_input_in_errors=True, defer_build=True)

    mode: AnyCase[Literal["enforce", "monitor"]] = Field(
        "enforce", description="`monitor` counts findings and sends each request as it came"
    )
    restore: AnyCase[Literal["inline", "file", "never"]] = Field(
        "inline",
        description="`file`: replies keep placeholders and only /mask/restore reveals. "
        "`never`: nothing reveals, and no value is stored",
    )
    one_way: ListOf[Type] = Field((), description="Types that are never restored, such as `secret`")
    entities: ListOf[Type] = Field(
        DEFAULT_ENTITIES,
        description=f"Types to find. `default` stands for these; also {', '.join(map(spelled, OPTIONAL_ENTITIES))}",
    )
    regions: ListOf[AnyCase[str]] = Field((), description="National rule packs, such as `us,cn`. Empty means all")
    keywords: ListOf[Phrase] = Field((), repr=False, description="Phrases to mask always, in any letter case")
    allow: ListOf[Allowance] = Field(
        (), repr=False, description="Values never to mask, in any letter case, or patterns such as `*@example.com`"
    )
    rules: tuple[RuleSettings, ...] = Field((), description="Your own rules: `type`, an RE2 `pattern`, `group`, `name`")
    fields: Labels = Field(
        {}, description="Your own labels and the type of what stands under them: `badge number:id-card`, or a table"
    )
    secret_files: ListOf[UserPath] = Field((), description=".env files whose secret values are masked everywhere")
    guardian: bool = Field(False, description="Withhold what users disclose about themselves and their family")
    ner_model: str = Field(
        "google-bert/bert-base-multilingual-cased",
        description="The model for `person`: a Hugging Face name or a folder",
    )
    max_values: int = Field(100_000, gt=0, description="Values in one conversation. A full table refuses new ones")
    cache_mb: int = Field(
        64,
        ge=0,
        description="Memory for each cache: scans, histories, tables, files that were read, and their copies",
    )

    @field_validator("entities")
    @classmethod
    def _expand_default(cls, entities: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(
            dict.fromkeys(kind for name in entities for kind in (DEFAULT_ENTITIES if name == "DEFAULT" else [name]))
        )

    @field_validator("regions")
    @classmethod
    def _known_regions(cls, regions: tuple[str, ...]) -> tuple[str, ...]:
        regions = tuple("gb" if region == "uk" else region for region in regions if region != "all")
        if not set(regions) <= set(REGIONS):
            raise ValueError(f"expected some of {', '.join(REGIONS)}")
        return regions

    @model_validator(mode="after")
    def _known_types(self) -> Self:
        self._require_types("entities", tuple(map(type_of_entity, self.entities)))
        self._require_types("one_way", self.one_way)
        if not self.active_types and isinstance(self, BaseSettings):  # a Masker may bring detectors of its own
            raise ValueError("entities: it is empty and there are no keywords or rules, so nothing would be masked")
        return self

    @property
    def types(self) -> tuple[str, ...]:
        """Every type that a placeholder can have."""
        built_in = map(type_of_entity, (*DEFAULT_ENTITIES, *OPTIONAL_ENTITIES))
        return tuple(
            dict.fromkeys([*built_in, "KEYWORD", "FILE", *(rule.type for rule in self.rules), *self.fields.values()])
        )

    @property
    def active_types(self) -> tuple[str, ...]:
        """The types that are looked for."""
        own = [
            *["KEYWORD"] * bool(self.keywords),
            *["SECRET"] * bool(self.secret_files),
            *(rule.type for rule in self.rules),
            *self.fields.values(),
        ]
        return tuple(dict.fromkeys([*self.entities, *own]))

    @property
    def detected(self) -> tuple[str, ...]:
        """The entities that the detector is given."""
        return self.entities

    def _require_types(self, setting: str, kinds: tuple[str, ...]) -> None:
        if not set(kinds) <= set(self.types):
            known = ["PRIVATE_NAME"] * (setting == "entities") + list(self.types)
            raise ValueError(f"{setting}: expected some of {', '.join(map(spelled, known))}")


class Settings(MaskingSettings, BaseSettings):
    """What the proxy takes."""

    model_config = SettingsConfigDict(env_prefix=PREFIX, env_ignore_empty=True)

    upstream: Upstream | None = Field(
        None, repr=False, description=f"The provider's base URL, `echo`, or one of {', '.join(PRESETS)}"
    )
    upstreams: dict[str, Upstream] = Field({}, repr=False, description="More providers by name, served at /NAME/v1")
    host: str = Field("127.0.0.1", description="The address to listen on")
    port: int = Field(8484, ge=0, le=65535, description="The port to listen on; 0 takes a free one")
    workers: int = Field(1, gt=0, description="Processes. More than one needs SQLite or Redis")
    log_level: AnyCase[Literal["debug", "info", "warning", "error"]] = Field("info", description="How much to log")
    log_format: AnyCase[Literal["text", "json"]] = Field("text", description="`json` writes one object a line")
    scope: ListOf[AnyCase[Literal["system", "messages", "tools"]]] = Field(
        ("system", "messages", "tools"),
        min_length=1,
        description="What to mask. Tool calls and results belong to both `messages` and `tools`",
    )
    block: ListOf[Type] = Field((), description="Types that make a request be refused, such as `bank-card`")
    teach_model: bool = Field(True, description="Add a short note on placeholders to the system prompt")
    attachments: AnyCase[Literal["mask", "withhold", "refuse", "pass"]] = Field(
        "mask",
        description="Whether pictures and documents are masked, replaced by a note, refused, or sent unread",
    )
    passthrough: ListOf[str] = Field((), description="Paths whose bodies go unread, such as `/v1/audio/*`")
    restore_tools: Annotated[dict[str, ListOf[AnyCase[str]]] | None, NoDecode] = Field(
        None, description="Which tools get real values: `write_file,send_mail:email`, or a table. Unset means all"
    )
    trusted_hosts: ListOf[AnyCase[str]] = Field(
        (), description="More hosts to which a tool call may send a secret, such as `*.acme.dev`"
    )
    single_user: bool = Field(False, description="One owner for all credentials, for logins that rotate their token")
    store: SecretStr | None = Field(
        None,
        description="`memory`, `sqlite:///PATH`, `redis://…`, `rediss://…` or `redis+sentinel://…`. "
        "Unset means an encrypted SQLite file in the state folder",
    )
    store_key: SecretStr | None = Field(None, description=f"32 bytes in URL-safe base64; {MAKE_A_KEY}")
    restore_dir: UserPath | None = Field(
        None, description="Where /mask/restore writes; it is made private. Unset means a per-user folder"
    )
    admin_token: SecretStr | None = Field(None, description="The admin endpoints' token. Unset means a generated one")
    metrics_token: SecretStr | None = Field(None, description="A token that opens /metrics and nothing else")
    audit_file: UserPath | None = Field(None, description="A JSON Lines file of receipts, switches and restores")
    allowed_origins: ListOf[AnyCase[str]] = Field((), description="Web origins that may call the proxy")
    allowed_hosts: ListOf[AnyCase[str]] = Field((), description="Host names to accept while bound to loopback")
    tls_cert: UserPath | None = Field(None, description="A PEM certificate, with its chain, for serving HTTPS")
    tls_key: UserPath | None = Field(None, description="Its private key, unless that is in the same file")
    drain_seconds: float = Field(
        0, ge=0, le=3600, description="How long after SIGTERM requests are still served, while /readyz gives 503"
    )
    inspect_mb: int = Field(32, ge=0, description="Memory for recent requests as they were sent. 0 keeps none")
    max_body_mb: int = Field(64, gt=0, description="The size of a body, after decompression")
    max_depth: int = Field(200, gt=0, le=400, description="Levels of nesting in a body")
    max_conversations: int = Field(10_000, gt=0, description="Conversations kept. The least recently used goes first")
    max_stable_values: int = Field(
        1_000_000, gt=1, description="Stable placeholders kept for each caller. The least recently used goes first"
    )
    idle_seconds: float = Field(7 * 24 * 3600, gt=0, le=10**12, description="How long an unused conversation is kept")
    timeout_seconds: float = Field(600, gt=0, le=10**12, description="How long the provider may stay silent")

    @property
    def detected(self) -> tuple[str, ...]:
        """A type that is blocked is looked for too. Blocking names does not call for the model."""
        blocked = ["PRIVATE_NAME" if kind == "PERSON" else kind for kind in self.block]
        return tuple(dict.fromkeys([*self.entities, *blocked, *["FILE"] * (self.attachments != "pass")]))

    def require_upstream(self) -> None:
        if not self.upstream and not self.upstreams:
            raise SettingsError("upstream: give the provider's base URL, or try --upstream echo")

    @classmethod
    def parsed(cls, values: Mapping[str, Any]) -> dict[str, Any]:
        """Some settings, each checked on its own."""
        fields: dict[str, Any] = {name: (cls.model_fields[name].annotation, cls.model_fields[name]) for name in values}
        return dict(validated(create_model("SomeSettings", **fields), values))

    @field_validator("block")
    @classmethod
    def _types_of_entities(cls, entities: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(map(type_of_entity, entities))

    @field_validator("upstreams")
    @classmethod
    def _usable_names(cls, upstreams: dict[str, str]) -> dict[str, str]:
        if any(
            not re.fullmatch(r"[A-Za-z0-9_-]+", name) or name in ("v1", "mask", "metrics", "healthz", "readyz")
            for name in upstreams
        ):
            raise ValueError("a name is letters, digits and hyphens, and not v1, mask, metrics, healthz or readyz")
        return upstreams

    @field_validator("restore_tools", mode="before")
    @classmethod
    def _tools_from_text(cls, value: object) -> object:
        entries = split_list(value)
        if not isinstance(entries, list):
            return value
        tools: dict[str, list[str]] = {}
        for tool, _, kinds in (str(entry).partition(":") for entry in entries):
            tools.setdefault(tool, []).extend(kinds.split("+") if kinds else ["*"])
        return tools

    @field_validator("store")
    @classmethod
    def _known_store(cls, store: SecretStr | None) -> SecretStr | None:
        if store is not None and not re.fullmatch(
            r"memory|sqlite:///.+|rediss?(?:\+sentinel)?://.+", store.get_secret_value()
        ):
            raise ValueError("expected memory, sqlite:///PATH, redis://…, rediss://… or redis+sentinel://…")
        return store

    @field_validator("admin_token", "metrics_token")
    @classmethod
    def _fits_a_header(cls, token: SecretStr | None) -> SecretStr | None:
        if token and not re.fullmatch(r"[ -~]*", token.get_secret_value().strip()):
            raise ValueError("expected printable ASCII")
        return token

    @field_validator("store_key")
    @classmethod
    def _usable_key(cls, key: SecretStr | None) -> SecretStr | None:
        if key:
            decode_key(key.get_secret_value())
        return key

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        store = self.store.get_secret_value() if self.store else ""
        if self.workers > 1 and store == "memory":
            raise ValueError(
                "workers: more than one needs a shared store, so leave store unset or name SQLite or Redis"
            )
        if store.startswith("redis") and not self.store_key:
            raise ValueError(f"store_key: Redis needs one, the same on every replica; {MAKE_A_KEY}")
        if self.tls_key and not self.tls_cert:
            raise ValueError("tls_key: it needs tls_cert")
        self._require_types("block", self.block)
        for kinds in (self.restore_tools or {}).values():
            self._require_types("restore_tools", tuple(type_name(kind) for kind in kinds if kind != "*"))
        return self


def decode_key(text: str) -> bytes:
    """A key that was rotated has 64 bytes."""
    if not re.fullmatch(r"(?:[A-Za-z0-9+/_-]{43}){1,2}={0,2}", text.strip()):
        raise SettingsError(f"expected 32 bytes in URL-safe base64; {MAKE_A_KEY}")
    return base64.urlsafe_b64decode(text.strip() + "==")


S = TypeVar("S", bound=BaseModel)


def validated(model: type[S], values: Mapping[str, Any]) -> S:
    """Settings, or one line that names the bad one and does not repeat its value."""
    try:
        return model(**values)
    except ValidationError as invalid:
        error = invalid.errors()[0]
        cause = "no such setting" if error["type"] == "extra_forbidden" else error["msg"].removeprefix("Value error, ")
        name = ".".join(str(part) for part in error["loc"])
        raise SettingsError(f"{name}: {cause}" if name else cause) from None
    except ValueError as unparsed:  # pydantic-settings could not read a variable as JSON
        raise SettingsError(f"{unparsed}: expected JSON") from None
