"""Every kind of label gives its value away in every layout."""

import base64
import json
import random

import pytest

from maskwire import Masker
from tests.support.invented import PASSWORD, invent

MASKER = Masker()
# The label, its value and the type, in each of the eight languages and some more.
FIELDS = [
    ("password", PASSWORD, "SECRET"),
    ("Passwort", PASSWORD, "SECRET"),
    ("パスワード", PASSWORD, "SECRET"),
    ("wachtwoord", PASSWORD, "SECRET"),
    ("CVV", "7351", "SECRET"),
    ("teléfono", "612048317", "PHONE"),
    ("телефон", "9120483175", "PHONE"),
    ("passeport", "19FH40217", "ID_CARD"),
    ("護照號碼", "312840175", "ID_CARD"),
    ("SSN", "536418872", "SSN"),
    ("Kontonummer", "1047302986", "BANK_ACCOUNT"),
    ("nascimento", "14/03/1984", "BIRTH_DATE"),
    ("cognome", "Zanfardino", "PERSON"),
]
LAYOUTS = {
    "line": "{label}: {value}\n",
    "json": '{{"id": 7, "{label}": "{value}"}}',
    "json in json": r'{{"body": "{{\"{label}\": \"{value}\"}}"}}',
    "element": "<{label}>{value}</{label}>",
    "definition list": "<dt>{label}</dt><dd>{value}</dd>",
    "csv": "id,{label},plan\r\n7,{value},Gold\r\n",
    "csv after a prompt and a BOM": "\ufeffContext: {label};plan\n{value};Gold\n",
    "markdown": "| id | {label} |\n| --- | --- |\n| 7 | {value} |\n",
    "psql": " id | {label} \n----+------\n  7 | {value}\n(1 row)\n",
    "aligned": "id    {label:20}    plan\n7     {value:20}    Gold\n",
    "html": "<table><tr><th>id</th><th>{label}</th></tr><tr><td>7</td><td>{value}</td></tr></table>",
    "columns and rows": '{{"columns": ["id", "{label}"], "rows": [[7, "{value}"]]}}',
    "sql": "INSERT INTO people (id, {label}) VALUES (7, '{value}');",
    "form field": '<input name="{label}" value="{value}">',
    "name and value": '{{"name": "{label}", "value": "{value}"}}',
    "snapshot": '- textbox "{label}" [ref=e12]: {value}\n',
    "fill": 'page.getByLabel("{label}").fill("{value}")',
    "line below": "{label}:\n{value}\n",
    "diff": "   - name: {label}\n-    value: todo\n+    value: {value}\n",
    "plan": '  ~ {label} = null -> "{value}"\n',
    "notebook": '"text/plain": [\n "   {label:20}    plan\\n",\n "0  {value:20}    Gold"\n]',
    "postgres error": "DETAIL:  Key (shop, {label})=(7, {value}) already exists.",
    "mysql error": "Duplicate entry '{value}' for key 'people.{label}'",
    "audit log": '{{"field": "{label}", "old_value": null, "new_value": "{value}"}}',
    "change set": '{{"{label}": {{"from": null, "to": "{value}"}}}}',
    "console": '>>> user["{label}"]\n"{value}"\n',
    "question": "agent: {label}?\ncustomer: {value}\n",
}


def found(text, masker=MASKER):
    return [(text[span.start : span.end], span.type) for span in masker.detect(text)]


@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_label_in_each_layout(layout):
    texts = {LAYOUTS[layout].format(label=label, value=value): (value, kind) for label, value, kind in FIELDS}
    assert {text: found(text) for text in texts} == {text: [wanted] for text, wanted in texts.items()}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_users_own_label_works_in_each_layout(layout):
    text = LAYOUTS[layout].format(label="loyalty", value="LX40917")
    assert found(text, Masker(fields={"loyalty": "club"})) == [("LX40917", "CLUB")]
    assert found(text) == []


@pytest.mark.parametrize("seed", range(20))
def test_columns_are_found_in_any_order_and_width(seed):
    rng = random.Random(seed)
    columns = [*rng.sample(FIELDS, 3), *((f"extra_{n}", "ok", "") for n in range(rng.choice([0, 3, 200])))]
    rng.shuffle(columns)
    delimiter, ending = rng.choice(",;\t|"), rng.choice(["\n", "\r\n"])
    text = ending.join(delimiter.join(column[row] for column in columns) for row in (0, 1, 1))
    assert found(text) == [(value, kind) for _, value, kind in columns if kind] * 2


def test_a_colour_inside_a_value_hides_nothing():
    assert "4lake" not in MASKER.mask("password: Otter\x1b[1m4lake99\x1b[0m")
    assert "lea" not in MASKER.mask("lea\x1b[01;31m@heronworks\x1b[0m.com")


@pytest.mark.parametrize("encode", [base64.b64encode, base64.encodebytes])
def test_chance_letters_in_a_files_base64_are_no_labels(encode):
    for seed in range(4):
        assert found(json.dumps({"data": encode(random.Random(seed).randbytes(200_000)).decode()})) == []
        assert found(encode(random.Random(seed).randbytes(200_000)).decode()) == []


def test_a_long_binary_secret_is_still_masked_whole():
    key = base64.b64encode(random.Random(1).randbytes(9000)).decode()
    assert Masker().mask(f"SIGNING_SECRET={key}\n") == "SIGNING_SECRET=<SECRET_1>\n"


def test_a_long_private_key_in_lines_is_still_masked_whole():
    lines = base64.encodebytes(random.Random(1).randbytes(9000)).decode()
    masked = Masker().mask(f"-----BEGIN {'PRIVATE'} KEY-----\n{lines}-----END {'PRIVATE'} KEY-----\n")
    assert not any(line in masked for line in lines.split())


def test_digits_of_any_script_count():
    assert found("phone: ٠٥٥٣٨٢٧١٩٤") == [("٠٥٥٣٨٢٧١٩٤", "PHONE")]


@pytest.mark.parametrize(
    ("before", "label"), [("What is your password?", ""), ("cat /run/secrets/db_password", "command")]
)
def test_a_label_reaches_across_messages(proxy, provider, before, label):
    call = {"id": "c1", "type": "function", "function": {"name": "bash", "arguments": json.dumps({label: before})}}
    asked = [{"role": "assistant", "content": before}, {"role": "user", "content": PASSWORD}]
    ran = [{"role": "assistant", "tool_calls": [call]}, {"role": "tool", "tool_call_id": "c1", "content": PASSWORD}]
    messages = [{"role": "user", "content": "Help me"}, *(ran if label else asked)]
    proxy.post("/v1/chat/completions", json={"model": "m", "messages": messages}).raise_for_status()
    assert provider.seen[-1].body["messages"][-1]["content"] == "<SECRET_1>"


@pytest.mark.parametrize(
    "text",
    [
        "-rw-r--r-- 1 root root 13421772800 Nov  3 10:15 disk.img",
        "13421772800\t./build",
        "password: \x1b[0m\n",
        "Setting up libsecret-1-0:amd64 (0.20.5-3) ...\nUnpacking base-passwd:amd64 (3.6.1)",
        '{"password": {"type": "string", "minLength": 8}}',
        "login(password=args.s3_password)\nconst password = user1.password;",
        "feat/reset-password  3f2a1bc Add reset\nmain                 9ab12cd Fix expiry",
        "100644 blob 9a0c8cd64b7039910d00b6585edfa9eaf5f297cf   11584\tREADME.md",
        "gir1.2-handy-1:amd64 (1.8.1-1, automatic)",
        "$ kubectl get secret -o name\nsecret/db-v2",
        "Emitted when there is a delta (partial update) to the arguments.",
        "Hello \u0301 there",
        "name,price\nMarkus,199\n",
        "Order 40917283 of customer 88213904",
    ],
)
def test_look_alikes_stay(text):
    assert found(text) == []


def test_a_header_holds_no_name_and_a_plain_name_column_follows_its_neighbours():
    table = invent("Nom;Naissance;Courriel;Offre\nAfolabi;14/03/1984;;Silver\n")
    assert found(table) == [("Afolabi", "PERSON"), ("14/03/1984", "BIRTH_DATE")]


@pytest.mark.parametrize("delimiter", [",", ";", "\t", "|"])
def test_a_row_reads_the_same_far_down_a_table_as_at_its_top(delimiter):
    rng = random.Random(delimiter)
    names = ["Ilse Zanfardino", '"Zanfardino, Ilse"', "", " Tobias Wrenfield ", "n/a", '"Ilse ""Illi"" Roth"']
    dates = ["1984-03-14", "14.03.1984", "", '"14 March 1984"', "unknown", "1784-03-14"]
    notes = ["late", "", '"two\nlines"', "a <b> tag", f'"one{delimiter} two"']
    rows = [delimiter.join([str(number), *map(rng.choice, (names, dates, notes))]) for number in range(150)]
    header = delimiter.join(["id", "full_name", "dob", "note"])
    first = delimiter.join(["0", "Marta Keller", "1971-01-20", "ok"])
    labels_only = Masker(entities="private-name,birth-date")

    def under_labels(*lines):
        text = "\n".join([header, first, *lines])
        return [text[span.start : span.end] for span in labels_only.detect(text) if " in " in span.rule][2:]

    assert under_labels(*rows) == [value for row in rows for value in under_labels(row)]


def test_a_table_goes_on_after_a_note_with_a_bare_line_break():
    text = "id,dob,note,plan\n1,1984-03-14,called twice\nno answer\nwill retry,Gold\n2,1979-11-02,,Gold\n"
    assert "1979" not in Masker().mask(text)


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        ("a=1&last_name=De+Vries&address=118+Rue+Beauregard&b=2", "a=1&last_name=<PERSON_1>&address=<ADDRESS_1>&b=2"),
        ('uid=4 StaticText "Date of birth"\nuid=5 StaticText "June 2, 1994"', "<BIRTH_DATE_1>"),
        ("getByRole('textbox', { name: 'Security code' }).fill('614')", "fill('<SECRET_1>')"),
        ('psk="three ducks in a row"', 'psk="<SECRET_1>"'),
        ("Date of birth: O7/19/2O11", "Date of birth: <BIRTH_DATE_1>"),
    ],
)
def test_forms_snapshots_and_scans(text, masked):
    masker = Masker()
    result = masker.mask(text)
    assert masked in result and masker.restore(result) == text


def test_a_package_named_like_a_password_has_none():
    assert not found(
        "Get:3 bookworm/main amd64 passwd amd64 1:4.13+dfsg1-1 [972 kB]\nSetting up base-passwd (3.6.1) ..."
    )


def test_a_table_does_not_run_on_into_the_next():
    for gap in ("\n", "\n\n"):
        text = f"id,name,password\n1,Anna Berg,hunter22!{gap}$ cat items.csv\nsku,product,price\n1,Widget,19.99\n"
        assert Masker().mask(text).endswith("sku,product,price\n1,Widget,19.99\n")


def test_the_letter_o_still_counts_as_itself():
    masker, key = Masker(), "7O41-9O35-2O68-5O17"
    assert masker.mask("to IT24O0542811101000000123456 today") == "to <IBAN_1> today"
    masker.mask(f"password: {key}")
    assert "9O35" not in masker.mask(f"it begins {key[:14]}...")


@pytest.mark.parametrize(
    ("label", "value"),
    [("phone", "4158342871"), ("fax", "4158342871"), ("nhs", "4817399201"), ("ssn", "481739920"), ("cvv", "381")],
)
def test_a_short_label_counts_in_every_style_of_identifier(label, value):
    spelled = [[label, "number"], ["user", label], ["user", label, "value"], [label, "no"]]
    styles = [
        "_".join,
        lambda words: "-".join(words).upper(),
        lambda words: "".join(map(str.title, words)),
        lambda words: words[0] + "".join(map(str.title, words[1:])),
    ]
    keys = [*(style(words) for words in spelled for style in styles), f"{label}number", f"{label.upper()}Value"]
    assert [key for key in keys if [value] != [text for text, _ in found(f'{{"{key}": "{value}"}}')]] == []
