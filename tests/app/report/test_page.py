"""Tests of the HTML report in headless, offline Chromium."""

import shutil

import pytest
from playwright.sync_api import sync_playwright

pytestmark = pytest.mark.xdist_group("report")
CHROMIUM_FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
]


@pytest.fixture(scope="module")
def browser(find_program):
    path = find_program("chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=CHROMIUM_FLAGS)


@pytest.fixture
def open_report(browser, tmp_path):
    """Return a function that opens an isolated copy of a report's page in `browser`.

    A network request or a console message fails the test.
    """
    context, unexpected_events = browser.new_context(offline=True), []

    def open_page(report):
        url, page = (tmp_path / "index.html").as_uri(), context.new_page()
        shutil.copy(report.page, tmp_path)
        page.on(
            "request",
            lambda request: request.url.startswith((url, "data:")) or unexpected_events.append(request.url),
        )
        page.on("console", lambda message: unexpected_events.append(message.text))
        page.goto(url)
        return page

    yield open_page
    context.close()
    assert unexpected_events == []


def test_figures_and_formulas_render_offline(open_report, bundled_report):
    page = open_report(bundled_report)
    refuted = [result for result in bundled_report.results if result.verdict == "refuted"]
    widths = page.eval_on_selector_all("article img", "images => images.map(image => image.naturalWidth)")
    assert len(widths) == len(refuted) == 3
    assert min(widths) > 300
    top, bottom = (page.locator("article mfrac").first.locator("> *").nth(i).bounding_box() for i in (0, 1))
    assert top["y"] + top["height"] <= bottom["y"]
    assert "\\" not in "".join(page.locator("math").all_text_contents())


def test_graph_uses_verdict_colours_and_links_to_each_claim(open_report, bundled_report):
    page = open_report(bundled_report)
    colours = page.eval_on_selector_all(
        ".charts a text", "boxes => boxes.map(box => [box.textContent, getComputedStyle(box).fill])"
    )
    for result in bundled_report.results:
        badge = page.locator(f".badge.{result.verdict}").first.evaluate(
            "badge => getComputedStyle(badge).color"
        )
        assert {fill for name, fill in colours if name == result.id.removeprefix("thesis/")} == {badge}
    proof = page.locator("#claim-thesis-lemma-2\\.31")
    assert not proof.is_visible()
    page.locator(".charts a", has_text="lemma-2.31").first.click()
    assert "Uses: thesis/lemma-2.30" in proof.inner_text()


def test_every_link_target_exists(open_report, user_report):
    page = open_report(user_report)
    ids = page.eval_on_selector_all("[id]", "all => all.map(each => '#' + each.id)")
    links = page.eval_on_selector_all("a", "all => all.map(each => each.getAttribute('href'))")
    assert len(ids) == len(set(ids))
    assert [
        link for link in links if link not in ids and not (user_report.page.parent / link).is_file()
    ] == []


def test_markup_is_escaped_in_html(open_report, user_report, markup):
    page = open_report(user_report)
    assert page.title() == page.inner_text("h1") == markup
    assert page.locator("script, math b, svg b, img:not([src^='data:'])").count() == 0
    erratum = page.locator("article", has_text="alert(1)")
    assert erratum.inner_text().count(markup) == 3
    assert r"<b>\end{document}$%&lt;" in erratum.locator(".statement").text_content()


def test_page_lists_trusted_facts_and_errors(open_report, user_report):
    page = open_report(user_report)
    assert "log lies below its tangent" in page.locator(".fact > b").all_inner_texts()
    assert "ZeroDivisionError" in page.locator("tr", has_text="broken").inner_text()


@pytest.mark.parametrize("width", [380, 1200])
def test_page_has_no_horizontal_overflow(open_report, user_report, bundled_report, width):
    for report in (user_report, bundled_report):
        page = open_report(report)
        page.set_viewport_size({"width": width, "height": 800})
        assert page.evaluate("document.documentElement.scrollWidth") <= width
