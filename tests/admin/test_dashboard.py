"""The dashboard in a real browser."""

import base64
import io
import re
import shutil
import socket

import pytest
from PIL import Image
from playwright.sync_api import expect, sync_playwright

from maskwire.stores.keys import new_key
from tests.support import scripted
from tests.support.clients import ADMIN_TOKEN, require
from tests.support.invented import MAIL, PHONE

MARKUP = "<img src=x onerror=alert(1)>"


@pytest.fixture(scope="module")
def browser():
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    require(path, "chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def visit(browser):
    """Opens the dashboard. No page may log an error or call anything but its own proxy."""
    pages, complaints = [], []

    def open_page(proxy, token=ADMIN_TOKEN, **options):
        page = browser.new_page(**options)
        page.on("pageerror", lambda error: complaints.append(error))
        page.on("console", lambda message: "Content Security" in message.text and complaints.append(message.text))
        page.on("request", lambda request: request.url.startswith(proxy.url) or complaints.append(request.url))
        page.goto(f"{proxy.url}/mask/#token={token}")
        pages.append(page)
        return page

    yield open_page
    for page in pages:
        page.close()
    assert complaints == []


def agree(page, label):
    page.locator("#question").get_by_role("button", name=label).click()


def id_of(reply):
    return reply.headers["x-mask-conversation-id"]


def open_latest(page):
    page.locator("#receipts li").first.get_by_role("button").click()
    return page.locator("#inspector")


def test_receipts_arrive_live_and_count_each_value_once(proxy, visit):
    page = visit(proxy)
    expect(page.locator("#banner")).to_contain_text("Live")
    turns = [f"{MAIL} {PHONE}"]
    for _ in range(10):
        turns += [proxy.ask(*turns), "go on"]
    expect(page.locator("#receipts li")).to_have_count(10)
    expect(page.locator("#receipts li").first).to_contain_text("EMAIL 1PHONE 1")
    expect(page.locator("#masked")).to_have_text("2")
    expect(page.locator("#legend")).to_have_text("EMAIL 1PHONE 1")
    expect(page.locator("#counts-chart rect")).to_have_count(2)
    expect(page.locator("#latency-chart rect")).to_have_count(10)
    assert MAIL not in page.content() and ADMIN_TOKEN not in page.url


def test_a_receipt_opens_to_what_was_sent_and_markup_stays_text(proxy, provider, visit):
    provider.script = lambda seen: seen.answer(call=("<b>send</b>", '{"to": "<EMAIL_1>"}'))
    proxy.say("first", name="one")
    proxy.say("first", "ok", f"{MARKUP} {MAIL}", name="one", headers={"user-agent": MARKUP})
    page = visit(proxy)
    inspector = open_latest(page)
    expect(inspector.locator("summary")).to_have_text(
        [re.compile(f"^{start}") for start in ("User new", "Assistant new", "User +first", "The whole body")]
    )
    expect(inspector.locator("pre").first).to_have_text(f"{MARKUP} <EMAIL_1>")
    expect(inspector.locator("#parts mark")).to_have_text("<EMAIL_1>")
    expect(inspector.locator("#placeholders li")).to_contain_text("email; its value went to <b>send</b>")
    inspector.locator("summary").nth(2).click()
    expect(inspector.locator("pre").nth(2)).to_have_text("first")
    assert page.locator("main img, dialog img, b").count() == 0 and MAIL not in page.content()


def test_a_picture_is_shown_as_it_was_sent(start, visit):
    proxy = start(attachments="pass")
    Image.new("RGB", (30, 20)).save(picture := io.BytesIO(), "PNG")
    url = "data:image/png;base64," + base64.b64encode(picture.getvalue()).decode()
    proxy.say([{"type": "image_url", "image_url": {"url": url}}])
    expect(open_latest(visit(proxy)).locator("img")).to_have_js_property("naturalWidth", 30)


def test_allowing_and_hiding_from_one_replica_reaches_the_other(start, provider, new_redis, visit):
    store = {"store": new_redis().url, "store_key": new_key()}
    first, second = start(**store), start(**store)
    first.say(f"Kestrel {MAIL}")
    page = visit(first)
    inspector = open_latest(page)
    inspector.locator("pre").first.dblclick(position={"x": 20, "y": 16})
    expect(page.locator("#selected")).to_have_value("Kestrel")
    inspector.get_by_role("button", name="Always mask this").click()
    inspector.get_by_role("button", name="Never mask <EMAIL_1>").click()
    agree(page, "Never mask this")
    inspector.get_by_role("button", name="Close").click()
    other_page = visit(second)
    expect(other_page.locator("#lists li")).to_contain_text(["Never masked: EMAIL", "Always masked: KEYWORD"])
    second.say(f"Kestrel, {MAIL}")
    assert provider.last.said == f"<KEYWORD_1>, {MAIL}"
    other_page.locator("#lists li").first.get_by_role("button").click()
    expect(page.locator("#lists li")).to_have_count(1)
    first.say(f"Kestrel; {MAIL}")
    assert provider.last.said == "<KEYWORD_1>; <EMAIL_1>"


def test_a_failing_provider_is_shown_with_the_request(proxy, provider, visit):
    provider.script = lambda seen: scripted.Stream([b"{", None], headers=(("content-type", "application/json"),))
    assert proxy.say(MAIL).status_code == 502
    inspector = open_latest(visit(proxy))
    expect(inspector.locator("#request-notes")).to_contain_text("Stopped: the provider broke off")
    expect(inspector.locator("pre").first).to_have_text("<EMAIL_1>")


def test_rows_hold_still_under_the_pointer_and_the_question_names_the_conversation(proxy, visit):
    wanted = id_of(proxy.say(f"Plan the move for {MAIL}", name="wanted", headers={"user-agent": "mover/2.0 (x)"}))
    page = visit(proxy)
    page.get_by_role("button", name=f"Forget {wanted}").hover()
    others = [id_of(proxy.say(f"other {number}", name=str(number))) for number in range(3)]
    expect(page.locator("#conversations-waiting")).to_have_text("3 new ones")
    page.mouse.down()
    page.mouse.up()
    expect(page.locator("#question-subject")).to_contain_text(
        re.compile(f"Plan the move for <EMAIL_1>.*mover/2.0.*{wanted}", re.S)
    )
    agree(page, "Forget")
    expect(page.locator("#conversations li .id")).to_have_text(others[::-1])


def test_a_selected_id_stays_selected_while_traffic_arrives(proxy, visit):
    conversation = id_of(proxy.say(MAIL, name="one"))
    page = visit(proxy)
    page.locator("#conversations .id").click()
    page.mouse.move(0, 0)
    proxy.say(MAIL, "ok", PHONE, name="one")
    expect(page.locator("#requests")).to_have_text("2")
    assert page.evaluate("String(getSelection())").strip() == conversation


def test_any_of_many_conversations_can_be_found_and_the_banner_leads_to_the_unmasked_one(proxy, visit):
    old = id_of(proxy.say("the very first", name="old"))
    proxy.admin("POST /mask/off", {"conversation": old})
    for number in range(120):
        proxy.say(f"topic {number:03}", name=str(number))
    page = visit(proxy)
    rows = page.locator("#conversations li")
    expect(page.locator("#conversations-count")).to_have_text("1 to 50 of 121")
    page.get_by_label("Older conversations").click()
    expect(rows.first).to_contain_text("topic 069")
    page.get_by_role("searchbox").fill("TOPIC 007")
    expect(rows.filter(has_text="topic 007")).to_have_count(1)
    expect(page.locator("#banner")).to_have_text("MASKING IS OFF for 1 conversation")
    page.locator("#show-unmasked").click()
    expect(rows).to_have_count(1)
    page.get_by_role("switch", name=f"Masking for {old}").click()
    expect(page.locator("#banner")).to_contain_text("Masking is on")


def test_everything_is_within_a_few_keys(proxy, visit):
    for number in range(30):
        proxy.say(MAIL, name=str(number))
    page = visit(proxy, token="wrong")
    expect(page.locator("#sign-in-error")).to_have_text("That is not the token.")
    page.keyboard.type(f"{ADMIN_TOKEN}\n\n")
    expect(page.locator("#conversations li")).to_have_count(30)
    expect(page.locator("#receipts li")).to_have_count(30)
    page.locator("#masking").focus()
    for _ in range(10):
        page.keyboard.press("Tab")
        if page.evaluate("document.activeElement.id") == "text":
            break
    expect(page.locator("#text")).to_be_focused()
    page.locator("#conversations li").first.get_by_role("switch").focus()
    for key in ("End", "Space", "Tab", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("#conversations li").last.get_by_role("switch")).to_have_attribute("aria-checked", "false")


def test_seven_tabs_all_learn_that_masking_is_off(proxy, browser):
    with browser.new_context() as context:
        pages = [context.new_page() for _ in range(7)]
        for page in pages:
            page.goto(f"{proxy.url}/mask/#token={ADMIN_TOKEN}")
        proxy.admin("POST /mask/off")
        for page in pages:
            expect(page.locator("#banner")).to_contain_text("MASKING IS OFF: requests")


def test_a_proxy_that_is_frozen_gone_or_has_another_token(start, visit):
    proxy = start()
    page = visit(proxy)
    expect(page.locator("#banner")).to_contain_text("Live")
    proxy.stop()
    port = int(proxy.url.rpartition(":")[2])
    with socket.create_server(("127.0.0.1", port)):  # it takes calls and never answers
        expect(page.locator("#banner")).to_contain_text("out of date", timeout=8000)
    page.locator("#guardian").click()
    expect(page.locator("#message")).to_contain_text("The proxy does not answer")
    expect(page.locator("#message")).to_be_in_viewport()
    start(port=port, admin_token="another")
    expect(page.locator("#sign-in-error")).to_have_text("The proxy has another token now.")
    page.keyboard.type("another\n")
    expect(page.locator("#banner")).to_contain_text("Live")
    expect(page.locator("#message")).to_be_hidden()


def test_monitoring_shows_totals_and_locks_are_explained(start, visit):
    monitor = start(mode="monitor")
    monitor.say(MAIL)
    page = visit(monitor)
    expect(page.locator("#banner")).to_contain_text("MONITORING ONLY")
    expect(page.locator("#unmasked")).to_have_text("1")
    expect(page.locator("#legend")).to_have_text("EMAIL 1")
    expect(open_latest(page)).to_contain_text("It went unmasked, so it was not kept.")
    proxy = start(guardian=True, store="memory")
    proxy.say("hi", "What is your salary?", "81k", name="one")
    page = visit(proxy)
    page.locator("#conversations").get_by_role("button", name="Locked").click()
    expect(page.locator("#message")).to_contain_text("masking stays on")


def test_the_playground_shows_what_would_really_be_sent(proxy, visit):
    page = visit(proxy)
    page.get_by_label("Your text").fill(f"🙂 {MARKUP} {MAIL}")
    expect(page.locator("#findings p")).to_have_text(f"{MAIL} EMAIL, email")
    expect(page.locator("#seen")).to_have_text(f"🙂 {MARKUP} <EMAIL_1>")
    page.locator("#masking").click()
    agree(page, "Switch off")
    expect(page.locator("#seen")).to_have_text(f"🙂 {MARKUP} {MAIL}")
    expect(page.locator("main img")).to_have_count(0)
    height = page.evaluate("document.body.scrollHeight")
    page.get_by_label("Your text").evaluate("box => { box.value = 'line\\n'.repeat(5000); box.oninput() }")
    expect(page.locator("#seen")).to_contain_text("line")
    assert page.evaluate("document.body.scrollHeight") == height


def test_the_root_leads_to_the_dashboard_on_a_narrow_dark_screen(proxy, provider, visit):
    proxy.say(f"{MAIL} {PHONE}")
    page = visit(proxy, viewport={"width": 320, "height": 640}, color_scheme="dark")
    expect(page.locator("#conversations li")).to_have_count(1)
    page.goto(proxy.url)
    expect(page.locator("#conversations li")).to_have_count(1)
    expect(page.locator("body")).to_have_css("background-color", "rgb(16, 22, 21)")
    assert page.locator("html").evaluate("root => root.scrollWidth") == 320 and len(provider.seen) == 1
