"""The dashboard in a real browser."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.clients import ADMIN_TOKEN, require
from tests.support.invented import MAIL, PHONE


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


def test_receipts_arrive_live_and_hold_no_value(proxy, visit):
    page = visit(proxy)
    expect(page.locator("#connection")).to_have_text("Live")
    proxy.say(f"{MAIL} {PHONE}")
    expect(page.locator("#receipts li")).to_contain_text("EMAIL 1PHONE 1")
    expect(page.locator("#counts-chart rect")).to_have_count(2)
    expect(page.locator("#latency-chart rect")).to_have_count(1)
    assert MAIL not in page.content() and ADMIN_TOKEN not in page.url


def test_signing_in_switching_and_forgetting_by_keyboard(proxy, visit):
    proxy.say(MAIL, name="one")
    page = visit(proxy, token="wrong")
    expect(page.locator("#sign-in-error")).to_have_text("That is not the token.")
    page.keyboard.type(f"{ADMIN_TOKEN}\n")
    expect(page.locator("#conversations li")).to_be_visible()
    page.locator("#conversations").focus()
    page.keyboard.press("Tab")
    page.keyboard.press("Space")
    expect(page.locator("#banner")).to_have_text("MASKING IS OFF for 1 conversation")
    expect(page.locator("#conversations [role=switch]")).to_have_attribute("aria-checked", "false")
    page.once("dialog", lambda dialog: dialog.accept())
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page.locator("#conversations li")).to_have_count(0)
    expect(page.locator("#banner")).to_be_hidden()
    page.locator("#masking").press("Enter")
    expect(page.locator("#banner")).to_contain_text("MASKING IS OFF: requests")


def test_monitoring_and_locks_show(start, visit):
    expect(visit(start(mode="monitor")).locator("#banner")).to_contain_text("MONITORING ONLY")
    proxy = start(guardian=True)
    proxy.say("hi", "What is your salary?", "81k", name="one")
    row = visit(proxy).locator("#conversations li")
    expect(row).to_contain_text("Locked")
    expect(row.get_by_role("switch")).to_be_disabled()


def test_the_playground_highlights_and_markup_stays_text(proxy, visit):
    page = visit(proxy)
    page.get_by_label("Your text").fill(f"🙂 <img src=x onerror=alert(1)> {MAIL}")
    expect(page.locator("#findings mark")).to_have_text(MAIL)
    expect(page.locator("#seen")).to_have_text("🙂 <img src=x onerror=alert(1)> <EMAIL_1>")
    expect(page.locator("main img")).to_have_count(0)


def test_a_narrow_dark_screen(proxy, visit):
    proxy.say(f"{MAIL} {PHONE}")
    page = visit(proxy, viewport={"width": 320, "height": 640}, color_scheme="dark")
    expect(page.locator("#conversations li")).to_have_count(1)
    expect(page.locator("body")).to_have_css("background-color", "rgb(16, 22, 21)")
    assert page.locator("html").evaluate("root => root.scrollWidth") == 320
