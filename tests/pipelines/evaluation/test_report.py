"""The report, in Chromium."""

import pytest
from playwright.sync_api import expect

import docmt
from tests.actors.metrics.test_ltcr import GERMAN, SOURCES
from tests.samples import noisy_system, sentences, translated

pytestmark = pytest.mark.models

HOSTILE = '</script><img src="x" onerror="document.title = 1"> {{ 7 * 7 }} &amp;'


@pytest.fixture
def report(browser, tmp_path):
    """Opens a report. It must raise no error in the browser, and ask for nothing else."""
    page, faults, path = browser.new_page(), [], tmp_path / "report.html"
    page.on("pageerror", faults.append)
    page.on("console", lambda message: faults.append(message.text))
    page.on("request", lambda r: r.url.startswith(path.as_uri()) or faults.append(r.url))

    def report(systems, view="", terms=False, **options):
        docmt.report(systems, path, terms, **options)
        page.goto(path.as_uri() + view)
        page.wait_for_selector("main > *")
        return page

    yield report
    page.close()
    assert faults == []


def test_scores_are_shown_with_intervals_tests_and_plots(report):
    systems = {"old": noisy_system(0.4), "new": noisy_system(0.1)}
    _, new = docmt.evaluate(systems, metrics="bleu")
    page = report(systems)
    cell = page.locator(".figures tbody tr", has_text="new").locator("td").first
    for text in (f"{new.score:.2f}", f"{new.low:.1f} to {new.high:.1f}", f"+{new.delta:.2f}, p <"):
        expect(cell).to_contain_text(text)
    expect(cell.locator(".better")).to_have_count(1)
    old, better = page.locator("figure").first.locator("circle").all()
    assert old.bounding_box()["x"] < better.bounding_box()["x"]
    expect(page.locator("h2")).to_have_text(
        ["By domain", "By position in the document", "Signatures"]
    )
    page.get_by_text("Figures").first.click()
    expect(page.locator("details tbody tr")).to_have_count(4)
    page.get_by_label("old", exact=True).uncheck()
    expect(page.locator("figure").first.locator("circle")).to_have_count(1)


def test_documents_show_statuses_flags_and_context_and_can_be_filtered(report):
    systems = {"old": noisy_system(0), "new": noisy_system(0)}
    first, second, third = systems["new"][4]["segments"][:3]
    second |= {"translation": None, "status": "failed", "flags": ["loop"]}
    third |= {"status": "flagged", "flags": ["number missing"], "context": [0]}
    page = report(systems, "#documents")
    rows = page.locator(".segment")
    expect(rows).to_have_count(72)
    for only in ("Failed", "Where the systems differ"):
        page.get_by_label("Segments").select_option(label=only)
        expect(rows).to_have_count(1)
        expect(rows.locator("td").last).to_have_text("failedloop")
    page.get_by_text("Clear").click()
    page.get_by_label("Any flag or none").select_option("number missing")
    page.get_by_text("saw 1").click()
    expect(page.locator("details p")).to_contain_text(first["source"])
    page.locator("details a").click()
    expect(rows).to_have_count(6)
    expect(page.locator(".found")).to_contain_text(first["translation"])
    page.go_back()
    expect(rows).to_have_count(1)
    page.get_by_text("Clear").click()
    page.get_by_label("All domains").select_option("b")
    expect(rows).to_have_count(36)
    page.get_by_label("Search the text").fill("NOTE 3-")
    page.keyboard.press("Enter")
    expect(rows).to_have_count(6)
    expect(page.locator("mark").first).to_have_text("Note 3-")


def test_text_stays_text(report):
    row = translated([HOSTILE] * 2, [HOSTILE] * 2, [HOSTILE] * 2, title=HOSTILE, domain=HOSTILE)
    row["segments"][1] |= {"flags": [HOSTILE], "context": [0, 7]}
    page = report({HOSTILE: [row, *noisy_system(0.2)]}, metrics="bleu")
    expect(page.locator("h1")).to_have_text(HOSTILE)
    page.get_by_role("link", name="Documents").click()
    page.get_by_text("saw 1").click()
    expect(page.locator(".segment .text").first).to_have_text(HOSTILE)
    page.get_by_label("Search the text").fill("{{ 7 * 7 }} (")
    page.keyboard.press("Enter")
    expect(page.get_by_role("status")).to_have_text("No segments")
    assert page.title() == f"{HOSTILE} · docmt" and not page.locator("img").count()


def test_terms_that_are_translated_in_several_ways_lead_to_their_segments(report):
    mixed = [*GERMAN[:2], "Jeden Sommer verlässt Anna Munich.", GERMAN[3]]
    systems = {"steady": GERMAN, "mixed": mixed}
    page = report(
        {n: [translated(GERMAN, own, SOURCES)] for n, own in systems.items()}, "#terms", None
    )
    expect(page.locator("tbody tr > *")).to_have_text(
        ["munich", "München ×2Munich ×1", "mixed", "Document 1"]
    )
    page.get_by_role("link", name="München").click()
    expect(page.locator(".segment td:first-child")).to_have_text(["1", "2"])


def test_a_run_of_100_000_segments_draws_one_page_at_a_time(report):
    texts = [sentences(20, seed=number) for number in range(5000)]
    page = report([translated(own, own, own) for own in texts], "#documents", metrics="bleu")
    expect(page.get_by_role("status").first).to_have_text("1–100 of 100,000 segments")
    page.get_by_text("Next").first.click()
    expect(page.locator(".segment").first).to_contain_text(texts[5][0])
    assert page.evaluate("document.querySelectorAll('*').length") < 3000
    page.get_by_label("Search the text").fill("Note 4999-19 ")
    page.keyboard.press("Enter")
    expect(page.locator(".segment")).to_have_count(1)


def test_an_edit_is_shown_as_a_diff_with_its_reason(report):
    before, after = "Le maison est à vendre.", "La maison est à vendre."
    row = translated([after, "Oui."], [after, "Oui."])
    row["segments"][0]["edits"] = [
        {"rule": "agreement", "before": before, "after": after, "why": HOSTILE}
    ]
    page = report({"mended": [row]}, "#documents?only=edited")
    expect(page.locator(".segment")).to_have_count(1)
    expect(page.locator(".edit del")).to_have_text("Le")
    expect(page.locator(".edit ins")).to_have_text("La")
    expect(page.locator(".edit small")).to_have_text(f"agreement {HOSTILE}")
