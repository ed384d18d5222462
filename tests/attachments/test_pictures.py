"""Pictures arrive with their findings covered. What arrived is judged by reading it again."""

import base64
import subprocess
import sys
from io import BytesIO

import pytest
import segno
from PIL import Image
from reportlab.graphics.charts.barcharts import HorizontalBarChart, VerticalBarChart
from reportlab.graphics.charts.linecharts import HorizontalLineChart

from maskwire.attachments.formats import read_file
from maskwire.attachments.workers import Workers
from tests.support import made_files as made
from tests.support.invented import MAIL

LINES = ["Order 5512 is late", f"Write to {MAIL} today"]
KEY = "ghp_" + "Ak3Rt7Ym2Xe9" * 3


def arrived(proxy, provider, *parts, answer="<EMAIL_1>"):
    provider.script = lambda seen: seen.answer(answer)
    reply = proxy.say(list(parts))
    url = provider.last.body["messages"][-1]["content"][-1]["image_url"]["url"]
    return base64.b64decode(url.partition(",")[2]), reply.json()["choices"][0]["message"]["content"]


def shown(data):
    return read_file(data, False)[0].text


def sideways():
    exif = Image.Exif()
    exif[0x0112], exif[0x013B] = 6, MAIL
    return made.saved(made.screenshot(LINES).rotate(90, expand=True), "JPEG", exif=exif, comment=MAIL)


@pytest.mark.parametrize(
    "make",
    [
        lambda: made.saved(made.screenshot(LINES, ink="#ddd", ground="#112"), "WEBP"),
        lambda: made.saved(made.screenshot(LINES), "GIF"),
        lambda: made.saved(made.screenshot(LINES, ink="white", ground="#00000000"), "PNG"),
        lambda: made.saved(made.screenshot(LINES).rotate(7, Image.Resampling.BICUBIC, fillcolor="white"), "PNG"),
        lambda: made.saved(made.screenshot(LINES).rotate(180), "PNG"),
        sideways,
    ],
    ids=["dark", "gif", "clear ground", "askew", "upside down", "turned by EXIF"],
)
def test_a_value_is_covered_by_its_placeholder(proxy, provider, make):
    data, answer = arrived(proxy, provider, made.picture_part(make()))
    text = shown(data)
    assert "heron" not in text and "EMAIL" in text and "5512" in text and answer == MAIL
    assert Image.open(BytesIO(data)).size == (900, 300) and MAIL.encode() not in data


def test_a_wrapped_key_is_covered_and_restored_only_if_it_was_given_as_text(start, provider):
    picture = made.picture_part(made.saved(made.screenshot([f"retry the push with {KEY[:22]}", KEY[22:]]), "PNG"))
    data, answer = arrived(start(store="memory"), provider, picture, answer="<SECRET_1>")
    assert "Ak3" not in shown(data) and answer == "<SECRET_1>"
    data, answer = arrived(start(), provider, {"type": "text", "text": KEY}, picture, answer="<SECRET_1>")
    assert "PICTURE" not in shown(data) and answer == KEY


def test_a_code_is_covered_only_if_it_holds_a_finding(proxy, provider):
    for content, kept in ((f"mailto:{MAIL}", False), ("https://example.org/menu", True)):
        data, _ = arrived(
            proxy, provider, made.picture_part(made.saved(segno.make(content, micro=False), "png", scale=6))
        )
        assert (content in shown(data)) is kept


def test_a_figure_follows_its_page_and_goes_the_same_way_after_a_restart(start, provider):
    document = made.file_part(made.pdf(["See below"], figure=made.screenshot(LINES)))
    for _ in range(2):
        data, answer = arrived(start(), provider, document)
    assert "heron" not in shown(data) and answer == MAIL and provider.seen[0].raw == provider.seen[1].raw


@pytest.mark.parametrize("kind", [VerticalBarChart, HorizontalBarChart, HorizontalLineChart])
def test_a_chart_that_is_drawn_with_lines_goes_as_a_picture_and_a_table_does_not(kind):
    text, figure = read_file(made.pdf_chart(kind), False)
    assert "quarter" in text.text and figure.picture and "quarter" not in figure.text


def test_a_file_is_not_read_again_after_a_restart_until_it_is_forgotten(start, provider, monkeypatch):
    picture, jobs, run = made.picture_part(made.saved(made.screenshot(LINES), "PNG")), [], Workers.run
    monkeypatch.setattr(Workers, "run", lambda workers, job: jobs.append(type(job).__name__) or run(workers, job))
    provider.script = lambda seen: seen.answer("ok")
    for proxy in (start(), start()):
        conversation = proxy.say([picture], name="one").headers["x-mask-conversation-id"]
    assert jobs == ["Read", "Draw", "Draw"]
    proxy.admin(f"DELETE /mask/conversations/{conversation}")
    proxy.say([picture])
    assert jobs[3:] == ["Read", "Draw"]


def test_a_pixel_bomb_gets_a_note(proxy, provider):
    provider.script = lambda seen: seen.answer("ok")
    proxy.say([made.picture_part(made.saved(Image.new("1", (12_000, 12_000)), "PNG"))])
    assert "more than 100 megapixels" in provider.last.said


@pytest.mark.parametrize(("command", "label"), [("test", "<EMAIL_1>"), ("redact", "[REDACTED:EMAIL]")])
def test_the_commands_print_the_text_and_write_the_copy(tmp_path, command, label):
    def run(*words):
        return subprocess.run(
            [sys.executable, "-m", "maskwire", command, *words], cwd=tmp_path, capture_output=True, text=True
        )

    made.screenshot(LINES).save(tmp_path / "in.png")
    assert f"Write to {label} today" in run("in.png").stdout
    assert run("in.png", "-o", "out.png").returncode == 0
    assert "5512" in (text := shown((tmp_path / "out.png").read_bytes())) and "heron" not in text
    assert "would be lost" in run("in.png", "-o", "in.png").stderr
