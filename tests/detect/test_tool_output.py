"""What an agent's tools print, on default settings. «» marks what must be found, and nothing else may be."""

import pytest

from maskwire import Masker
from tests.support.invented import invent, marked

MASKER = Masker()
PRIVATE = [
    "   - name: API_KEY\n-    value: «{hex:32}»\n+    value: «{hex:32}»",
    " <key>Password</key>\n-\t<string>«oldlake»</string>\n+\t<string>«newlake»</string>",
    '  ~ password = "«oldharbour1»" -> "«newharbour»"',
    '"source": [\n "import os\\n",\n "password = \\"«otter4lake»\\"\\n",\n "x = 1"\n]',
    '{"Name":"/prod/db/password","Type":"SecureString","Value":"«{hex:32}»"}',
    '- heading "API key" [level=2] [ref=e42]\n- code [ref=e43]: «{hex:32}»',
    "BEGIN:VEVENT\nATTENDEE;RSVP=TRUE:mailto:«ottilie.bran\n dvold@heronworks.com»\nEND:VEVENT",
    r"b'last_name: «Mu\xc3\xb1oz»'",
    "id,last_name,dob\n7,«Tallow»,«1984-03-14»\n8,Pending,«1979-11-02»",
    "my password is «correct otter battery staple»",
    "我的密码是«xiangrikui»，帮我登录一下",
    "パスワードは«himawari»です。",
    "Mi contraseña es «girasoles» y no me deja entrar",
    '["password"]=>\n  string(9) "«otterlake»"',
    "[password:App\\User:private] => «otterlake7»",
    'a:1:{s:8:"password";s:9:"«otterlake»";}',
    'Password: (string) (len=9) "«otterlake»",',
    'password: Optional("«otterlake»")',
    "User(dob=datetime.date(«1984, 3, 14»))",
    '"user"=>{"birthday(1i)"=>"«1984»", "birthday(2i)"=>"«3»"}',
    '"phoneNumbers": [{"metadata": {"primary": true}, "value": "«4158342871»"}]',
    '"Passport": {"rich_text": [{"text": {"content": "«X7734412»"}}]}',
    '{"op": "replace", "path": "/password", "value": "«otterlake»"}',
    '{"loc": ["body", "password"], "msg": "too short", "input": "«otter4»"}',
    "(Pdb) user.date_of_birth\ndatetime.date(«1984, 3, 14»)",
    ">>> user.phone\n'«4158342871»'",
    "Data urodzenia: «14 III 1984»",
    "safe combination: «24-7-38»",
    "Mein Passwort ist „«otterlake»“",
    "LocalDate birthDate = LocalDate.of(«1984, 3, 14»);",
    "| Week | Who |\n|---|---|\n| 27 | «Alun Prydderch» |\n| 28 | «Sunita Rao» |\n| 29 | «Bill Tuck» |",
    "«林»様、«本多»様、«太一»様",
    "Full name: «Bolormaa Ganbaatar»",
    '{"name": "«Senthilkumar Vaithilingam»"}',
    '{"id": 4, "full_name": "«Tendai Chikwanha»"}',
]
HARMLESS = [
    "  ~ password = (sensitive value) -> (known after apply)",
    '"Env": [\n  "POSTGRES_PASSWORD_FILE=/run/secrets/db_pw",\n  "PG_VERSION=16.2-1.pgdg120+2"\n]',
    "Cache restored\nkey: npm-linux-x64-{hex:40}",
    "NAME                 TYPE     DATA\ndefault-token-x7k2p  Opaque   1\nweb-tls-2024         Opaque   2",
    "DB_PASSWORD:  <set to the key 'password' in secret 'db-creds'>  Optional: false",
    "    Type:        Secret (a volume)\n    SecretName:  web-tls-2024\n    Optional:    false",
    "existingSecret: pg15-auth-v2",
    '"ARN": "arn:aws:secretsmanager:eu-west-1:123456789012:secret:prod/db-creds-a1B2c3"',
    '{"firstName": "Vorname", "lastName": "Nachname"}',
    '{"firstName": "First Name", "lastName": "Nom"}',
    "[18/08/2024, 09:12] admin: new tv password, who has it\n[18/08/2024, 09:14] admin: never mind",
    "La password è obbligatoria.",
    "my password is getting rejected everywhere",
    "my password is twelve characters long",
    "パスワードはbcryptです。",
    '"password": {"type": "string", "minLength": 8}',
    "fn login<'a>(password: &'a str) -> bool {",
    "'password' => 'required|string|min:8|confirmed',",
    "'password' => 'hashed',",
    'Parameters: {"password"=>"[FILTERED]"}',
    "passwordField: '#login-password'",
    "const RESET_PASSWORD = 'auth/RESET_PASSWORD';",
    "PASS: test_login_2fa",
    "    has_secure_token (1.0.0)",
    "src/auth/password:42:import re2",
    "SELECT * FROM users WHERE birth_date >= '1990-01-01'",
    "UPDATE users SET password = ? WHERE id = ?",
    "password: the user's chosen secret",
    "verification_code:user:48213",
    "APIの仕様を確認してください。多様な画面仕様と同様、摂氏二十度の宮殿で一様に沈殿します。",
    "2 Packungen Tropfen von Dr. med. empfohlen",
    "$x = password_hash($motDePasse, PASSWORD_ARGON2ID);",
    '{"forgot": "Forgot your password?", "title": "Welcome",\n "checkout.cvv": "Security code"}',
    '{"name": "Netgear Orbi"}',
    '{"full_name": "heronworks/maskwire"}',
    "管理者のメールと名前について、たくさんの設定をすぐさま反映します。",
    "Lorsqu'on relie un ordinateur, le nom change.",
    "come nell'esempio, il nome è scelto dall'amministratore",
]


@pytest.mark.parametrize("example", [*PRIVATE, *HARMLESS])
def test_exactly_the_marked_values_are_found(example):
    text, ranges = marked(invent(example))
    assert [text[span.start : span.end] for span in MASKER.detect(text)] == [text[start:end] for start, end in ranges]
    assert MASKER.restore(MASKER.mask(text)) == text
