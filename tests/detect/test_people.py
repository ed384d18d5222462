"""Names, addresses and birth dates on default settings. «» marks what must be masked, and nothing else may be."""

import pytest
from faker import Faker

from maskwire import Masker
from tests.support.invented import marked
from tests.support.samples import log

MASKER = Masker()
PEOPLE = [
    "Dear Ms «Okonkwo-Reyes»,\nyour parcel left today.",
    "Author: «Ines Brandvold» <«ines@heronworks.com»>",
    "Sehr geehrter Herr «Wollschläger», anbei die Rechnung.",
    "Mi hija «Itziar» nació el «3 de mayo de 2014».",
    "Patiente : «Maëlle Kerouanton» («14/03/1984»)",
    "Cordiali saluti\n«Serena Di Tullio»",
    "«佐藤健»様\nお世話になっております",
    "担当の«柏木»と申します。",
    "«鵜飼 正治»様（«昭和22年8月4日»生）",
    "氏名=«鷲尾拓海» 免許証番号=«301847265930»",
    "I'm «Lea Brandt» («lea@heronworks.com»). We follow RFC 7231, and have patched the servers for CVE-2024-3094.",
    "Name: fastapi\nVersion: 0.115.0\nAuthor-email: «lea@heronworks.com»",
    "Author: «Lea Brandt» <«lea@heronworks.com»>\n vault.bin | Bin 295594 -> 591236 bytes",
    '{"名": "«Oluwatobi»", "姓": "«Afolabi»"}',
    "Vorname: «Ines»\nGeburtsdatum: «1991-11-23»\nTelefon: «3125550148»\nTarif: Silver",
    "Nom: «Kerouanton»\nTéléphone: «0612345678»\nOffre: Silver\n\nNom: «Afolabi»\nOffre: Green",
    "姓: «鵜飼»\n電話番号: «09012345678»\nパスワード: «tern4Gale»\nステータス: 有効",
    '{"first": "«Ines»", "last": "«Whitlock»"}, {"first": "Monday", "last": "Friday"}',
    "first,last,email\n«Tom»,«Cook»,«tom@heronworks.com»\n«Amy»,«Green»,«amy@heronworks.com»",
    '{"author": "«Ines Brandvold» <«ines@heronworks.com»>", "license": "BSD-3-Clause"}',
    "«ines@heronworks.com» asked for Llama3-70B after installing KB5034441.",
    "MRN: «4829173» Member ID: «XJH482917365» ICD-10: E11.9",
    "Born: «1979 Dec 08»",
    "Mail «lea@heronworks.com» that we moved to Windows11 and call getUserById2 on the iPhone15",
    '{"addressLine1": "«12874 Foo Bar»"}',
    "我叫«王小明»，请回电«13912345678»",
]
ADDRESSES = [
    "Send it to «48 Alder Lane, Apt 3B, Dayton, OH 45402» by Friday.",
    "Wir wohnen jetzt «An der Bleiche 2a, 55116 Mainz».",
    "con domicilio en «calle Sueca, 47, 3.º B, 46006 Valencia», expone",
    "Il habite «8 bis, rue des Trente à Rennes».",
    "Moro na «Rua das Acácias, 318, casa 2, Teresina/PI».",
    "Stasera da me, «via dei volsci 84» se puoi",
    "«4250 S JONES BLVD APT 118 LAS VEGAS NV 89103»",
    "vive en «Camino de la Ermita s/n, 30170 Mula»",
    '{"address_1": "«12874 68 Ave»"}',
    "新居は«〒950-2102 新潟市西区寺尾東1-2-3»です",
    "Vivo en «Cañada del Molino 63, 42003 Soria»",
    "Ship it to «USS Davis, FPO AA 22663»",
    "寄到«浙江省杭州市西湖区文三路90号3栋502室»，谢谢",
]
PUBLIC = [
    "Who was Ada Lovelace, and what did she write to Charles Babbage?",
    "You are Claude Code. Restart Jenkins or Cassandra when Celery fails.",
    "Traffic reaches it via Route 53 and the gateway.",
    "1955 Montgomery Bus Boycott\n1957 Little Rock Nine\n",
    "Im Jahr 2020 stieg der Umsatz.",
    "李白和杜甫的诗有什么不同？",
    "Hi Claude, fix this",
    "Los Angeles",
    "You are Cline, a highly skilled software engineer.",
    "The docs are live at Port 8080",
    "| Page | About |\n| --- | --- |\n| Names | People and street addresses |\n| Speed | Load and faults |",
    "Vivo en Nueva York, 3 años",
    "id (int): Unique identifier for this notification",
    "Sierra Leone",
    "Tell me about Michael Jordan",
]
# A locale of Faker, and a whole message. Such short ones hold nothing else that would give the name away.
SHORT_MESSAGES = [
    ("en_US", "Dear {given} {family},"),
    ("en_US", "Thanks,\n{given}"),
    ("en_US", "I'm {given} {family} and I need help."),
    ("en_US", "Please email {given} {family} about the refund."),
    ("en_US", "Mr. {family} called."),
    ("de_DE", "Liebe {given},"),
    ("fr_FR", "Cher {given} {family},"),
    ("es_ES", "Hola {given},"),
    ("pt_BR", "Olá {given},"),
    ("it_IT", "Gentile {given} {family},"),
    ("zh_CN", "我叫{family}{given}。"),
    ("ja_JP", "{family}{given}と申します。"),
]


@pytest.mark.parametrize("example", [*PEOPLE, *ADDRESSES, *PUBLIC])
def test_exactly_the_private_parts_are_found(example):
    text, ranges = marked(example)
    assert [text[span.start : span.end] for span in MASKER.detect(text)] == [text[start:end] for start, end in ranges]


@pytest.mark.parametrize(("locale", "message"), SHORT_MESSAGES)
def test_nine_in_ten_ordinary_names_are_found_in_a_short_message(locale, message):
    people = Faker(locale)
    people.seed_instance(7)
    found = 0
    for _ in range(100):
        given, family = people.first_name(), people.last_name()
        masked = Masker().mask(message.format(given=given, family=family))
        found += given not in masked and family not in masked
    assert found >= 90


@pytest.mark.parametrize(
    "text", ["My name is Michael Jordan.", "Michael Jordan, +44 7700 900461", "Dear Mr Michael Jordan,"]
)
def test_a_famous_persons_namesake_is_private(text):
    assert "Jordan" not in Masker().mask(text)


@pytest.mark.parametrize("line", ["Dear Mrs Brandvold,\nthank you.", "Please email Mary Brandvold about the refund."])
def test_a_name_is_found_deep_in_a_long_text(line):
    filler = "The committee met and approved the budget for the coming year.\n" * 400
    assert "Brandvold" not in Masker().mask(f"{filler}{line}\n{filler}")


def test_the_old_types_can_be_had_alone():
    text = "Dear Ms Okonkwo, born 3 May 1988, of 48 Alder Lane"
    assert Masker(entities="email,phone,id-card,ssn,bank-card,iban,secret,ip").mask(text) == text


def test_a_logs_own_numbers_are_not_taken_for_a_persons():
    found = MASKER.detect(log(400_000))
    assert "EMAIL" in {span.type for span in found}
    assert "personal-detail" not in {span.rule for span in found}


def test_a_known_number_keeps_its_placeholder_where_its_type_would_be_guessed():
    masker, number = Masker(), "4152792964"
    later = f"k28432 is lea@heronworks.com ; k92964 is {number} ;"
    assert "<ID_CARD_1>" in Masker().mask(later)
    assert masker.mask(f"phone: {number}") == "phone: <PHONE_1>"
    assert masker.mask(later) == "k28432 is <EMAIL_1> ; k92964 is <PHONE_1> ;"
