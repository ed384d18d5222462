"""Writes the pages that follow from the code. A test fails when they are out of date."""

import textwrap
from collections import defaultdict
from pathlib import Path

from maskwire.app import FIXED_AT_START
from maskwire.commands.options import default_of
from maskwire.detect.labels.kinds import Kind
from maskwire.detect.labels.vocabulary import by_language
from maskwire.detect.rules import RULES
from maskwire.detect.spans import DEFAULT_ENTITIES, type_of_entity
from maskwire.settings import MaskingSettings, Settings, spelled

NOTICE = "<!-- Written by docs/generate.py: run `make docs`. -->"
SETTINGS = """# Settings

A flag (`--one-way secret`) beats a variable (`MASKWIRE_ONE_WAY=secret`), which beats the
[config files](inspecting.md#config-files). [config/maskwire.toml](../config/maskwire.toml) is a commented example.

Lists in flags and variables are separated by commas. `rules` and `upstreams` need the file, or JSON in a
variable. A switch is turned off with `--no-NAME`. An unknown key or a bad value stops the start with one line
that names it. SIGHUP reloads all settings but those marked ¹, which need a restart.
"""
# These kinds have no list of labels: `labels/secret_names.py` reads them from the words of an identifier.
IDENTIFIERS = {
    Kind.SECRET: "Identifiers such as `client_secret` and `api_key`",
    Kind.TOKEN: "Identifiers such as `access_token`",
    Kind.MAYBE_KEY: "Identifiers such as `maps_key`, if the value looks generated",
}


def table(headings, rows):
    return "\n".join(f"| {' | '.join(row)} |" for row in [headings, ["---"] * len(headings), *rows]) + "\n"


def settings_page():
    def rows(names):
        return [
            [
                f"`{name}`" + " ¹" * (name in FIXED_AT_START),
                default_of(name) and f"`{default_of(name)}`",
                Settings.model_fields[name].description,
            ]
            for name in names
        ]

    shared = list(MaskingSettings.model_fields)
    parts = [NOTICE, SETTINGS]
    for title, names in [
        ("Proxy and library", shared),
        ("Proxy only", [name for name in Settings.model_fields if name not in shared]),
    ]:
        parts += [f"## {title}\n", table(["Setting", "Default", "Meaning"], rows(names))]
    return "\n".join(parts)


def label_rows():
    english = {kind: by_language("labels", kind.key).get("en", ()) for kind in Kind if kind.placeholder_type}
    return [
        [
            f"`{kind.key}`",
            f"`{spelled(kind.placeholder_type)}`",
            ", ".join(labels[:8]) or IDENTIFIERS[kind],
        ]
        for kind, labels in english.items()
    ]


def types_page():
    general, regional, issuers = [], defaultdict(list), []
    for rule in RULES:
        if rule.summary == "issuer":
            issuers.append(rule.id)
        elif rule.region:
            regional[rule.region, rule.type].append(rule.summary)
        else:
            name = f"`{spelled(rule.type)}`" + " (on request)" * (
                rule.type not in map(type_of_entity, DEFAULT_ENTITIES)
            )
            general.append([name, f"`{rule.id}`", rule.summary])
    packs = [
        [f"`{region}`", f"`{spelled(kind)}`", "; ".join(found)] for (region, kind), found in sorted(regional.items())
    ]
    return "\n".join(
        [
            NOTICE,
            "# Types, regions and issuers\n",
            "`maskwire test --explain` prints these rule names. [Names and addresses](names.md) have their own page.",
            "The rules of the type `person` are on by default, as a part of the entity `private-name`.\n",
            table(["Type", "Rule", "Finds"], sorted(general, key=lambda row: row[0])),
            "## Labels\n",
            "A value under a label is named by the label's kind and the layout, as in `password in table`.\n",
            table(["Kind", "Type", "Some of its English labels"], label_rows()),
            "## Regions\n",
            "All are on unless `regions` lists some. A labelled number is masked whatever its region or checksum.\n",
            table(["Region", "Type", "Finds"], packs),
            f"## Key formats ({len(issuers)})\n",
            textwrap.fill(", ".join(sorted(issuers)), 116, break_on_hyphens=False) + "\n",
        ]
    )


PAGES = {"settings.md": settings_page, "types.md": types_page}

if __name__ == "__main__":
    for name, page in PAGES.items():
        Path(__file__).with_name(name).write_text(page(), encoding="utf-8")
