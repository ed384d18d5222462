import doctest
import re
import runpy
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def test_generated_pages_are_current():
    for name, page in runpy.run_path(ROOT / "docs/generate.py")["PAGES"].items():
        assert (ROOT / "docs" / name).read_text(encoding="utf-8") == page(), "run: make docs"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_library_examples_run():
    results = doctest.testfile(str(ROOT / "docs/library.md"), module_relative=False, encoding="utf-8")
    assert results.attempted and not results.failed


def test_the_readmes_curl_prints_what_it_says(start):
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    curl, shown = re.search(r"(?s)\$ (curl .*?')\n(.*?)\n```", readme).groups()
    address = start(upstream="echo").url.removeprefix("http://")
    printed = subprocess.check_output(["sh", "-c", curl.replace("127.0.0.1:8484", address)], text=True)
    assert shown.strip(" …") in printed
