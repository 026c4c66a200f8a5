"""The server's page, in Chromium."""

import json
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.commands.processes import wait_for
from tests.fakes import asked, pseudo
from tests.samples import STORY

pytestmark = pytest.mark.models

WAIT = "Please wait for the night train."
MARKUP = 'Here is <img src="x" onerror="document.title = 1"> a picture of the train.'
DROP = """([name, text]) => {
  const dataTransfer = new DataTransfer();
  dataTransfer.items.add(new File([text], name));
  document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
}"""


@pytest.fixture
def visit(browser, serve):
    """Opens a new server's page. It must raise no error, and ask no other host for anything."""
    page, faults = browser.new_page(), []
    page.on("pageerror", faults.append)
    page.on(
        "request",
        lambda r: "://127.0.0.1:" in r.url or "://" not in r.url[:9] or faults.append(r.url),
    )

    def visit(path="/", **options):
        page.goto(serve(**options).url + path)
        if path == "/":
            page.get_by_label("From", exact=True).fill("English")
            page.get_by_label("To", exact=True).fill("de")
        return page

    yield visit
    page.close()
    assert faults == []


def downloaded(page, button):
    with page.expect_download() as started:
        page.get_by_role("button", name=button, exact=True).click()
    return started.value.suggested_filename, Path(started.value.path()).read_text()


def test_pasted_text_is_seen_to_be_translated(visit, gate):
    page, text = visit(), f"{MARKUP}\n\n{WAIT}"
    page.get_by_label("Text to translate").fill(text)
    page.get_by_role("button", name="Translate").click()
    expect(page.locator("td")).to_have_text([MARKUP, pseudo(MARKUP), "ok", WAIT, "", "…"])
    expect(page.get_by_role("status")).to_have_text("1 of 2 segments")
    gate.set()
    expect(page.get_by_role("status")).to_have_text("Finished: 2 ok.")
    assert downloaded(page, "Download") == ("translation.txt", pseudo(text))
    assert (page.title(), page.locator("img").count()) == ("docmt", 0)


def test_a_dropped_file_shows_its_flags_and_outlasts_a_reload(visit, engine):
    engine.script = lambda request: pseudo(asked(request.messages)).replace("1984", "Jahr")
    page = visit()
    page.evaluate(DROP, ["récit.txt", f"{STORY[0]}\nIt was the winter of 1984 in Vienna."])
    expect(page.get_by_role("status")).to_have_text("Finished: 1 ok, 1 flagged.")
    page.reload()
    page.get_by_label("Only segments with flags").check()
    expect(page.locator("tbody tr")).to_have_count(1)
    expect(page.locator("tbody tr")).to_contain_text("number missing")
    name, text = downloaded(page, "Download")
    assert (name, text.split("\n")[0]) == ("récit.translated.txt", pseudo(STORY[0]))
    assert json.loads(downloaded(page, "Download as JSONL, with flags")[1])["segments"][1]["flags"]


@pytest.mark.parametrize("as_file", [False, True])
def test_stop_frees_the_engine(visit, gate, as_file):
    page = visit()
    if as_file:
        page.evaluate(DROP, ["a.txt", WAIT])
    else:
        page.get_by_label("Text to translate").fill(WAIT)
        page.get_by_role("button", name="Translate").click()
    expect(page.get_by_role("status")).to_have_text("0 of 1 segments")
    wait_for(lambda: gate.stuck, 10)
    page.get_by_role("button", name="Stop").click()
    expect(page.get_by_role("status")).to_have_text("Stopped.")
    wait_for(lambda: not gate.stuck, 10)


def test_the_key_is_asked_for_and_a_refusal_is_shown(visit):
    page = visit(key="0123456789abcdef")
    page.evaluate(DROP, ["a.txt", STORY[0]])
    expect(page.get_by_role("alert")).to_contain_text("needs its key")
    page.get_by_label("Key").fill("0123456789abcdef")
    page.get_by_label("Key").press("Enter")
    expect(page.get_by_role("status")).to_have_text("Finished: 1 ok.")
    page.evaluate(DROP, ["a.pdf", "%PDF"])
    expect(page.get_by_role("alert")).to_contain_text("a.pdf")


def test_the_apis_manual_works_offline(visit):
    page = visit("/docs")
    page.get_by_text("/v1/translate").click()
    expect(page.get_by_text("The house is small.")).to_be_visible()
    expect(page.locator(".errors-wrapper")).to_have_count(0)
