import os
import shutil

import pytest
from sympy import Add, Symbol, symbols

from workings.derivations.printing.formulas import Style
from workings.typeset import report_page
from workings.typeset.mathml import mathml

QUIET = (
    "headless disable-gpu disable-quic no-first-run disable-background-networking disable-component-update"
)


@pytest.fixture(scope="module")
def page(chapter, tmp_path_factory):
    chromium, driver = shutil.which("chromium"), shutil.which("chromedriver")
    if not (chromium and driver):
        pytest.skip("chromium or chromedriver is not installed")
    from selenium import webdriver

    folder = tmp_path_factory.mktemp("report")
    (folder / "report.html").write_bytes(report_page(chapter))
    options = webdriver.ChromeOptions()
    options.binary_location = chromium
    is_root = hasattr(os, "geteuid") and os.geteuid() == 0
    for flag in (
        *QUIET.split(),
        "disable-sync",
        f"user-data-dir={folder / 'profile'}",
        *["no-sandbox"] * is_root,
    ):
        options.add_argument(f"--{flag}")
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as browser:
        browser.get((folder / "report.html").as_uri())
        yield browser


def shown(page, selector):
    return [element for element in page.find_elements("css selector", selector) if element.is_displayed()]


def emulate(page, media="", scheme="light"):
    features = [{"name": "prefers-color-scheme", "value": scheme}]
    page.execute_cdp_cmd("Emulation.setEmulatedMedia", {"media": media, "features": features})
    return page.execute_script("return getComputedStyle(document.body).color")


def test_discrepancies_come_first_and_text_stays_text(page):
    assert [heading.text for heading in shown(page, "h2")][:2] == ["Discrepancies", "Derivations"]
    assert r"50% of a_b & #1 \input{x} <script>alert(1)</script>" in [
        h.text for h in shown(page, ".refuted h3")
    ]
    assert not page.find_elements("css selector", "script, merror")


def test_formulas_and_plots_are_drawn_with_no_request(page):
    assert shown(page, ".steps mfrac")
    assert page.execute_script("return [...document.images].map(image => image.naturalWidth > 0)") == [True]
    assert page.execute_script("return performance.getEntriesByType('resource').length") == 0


def test_the_filter_hides_one_verdict(page):
    for is_shown in (False, True):
        page.find_element("id", "show-refuted").click()
        assert bool(shown(page, "main .refuted")) == is_shown
        assert shown(page, "main .proved")


def test_it_fits_a_phone(page):
    screen = {"width": 360, "height": 740, "deviceScaleFactor": 1, "mobile": True}
    page.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", screen)
    assert page.execute_script("return document.documentElement.scrollWidth") == 360
    page.execute_cdp_cmd("Emulation.clearDeviceMetricsOverride", {})


def test_it_follows_dark_mode_but_prints_dark_on_light(page):
    assert emulate(page, scheme="dark") != emulate(page, "print", "dark") == emulate(page)


def test_a_line_cannot_break_between_a_coefficient_and_its_bracket():
    wide = Add(*symbols("a:k"))
    assert mathml(Style().box(Symbol("z") * wide)).partition("</math>")[0].count("<mi>") == 2


def test_a_symbols_name_cannot_carry_markup():
    name = r"\href{javascript:alert(1)}{x}\text{<img src=x onerror=alert(1)>}"
    markup = mathml(Style().box(Symbol(name)))
    assert "<img" not in markup
    assert "href=" not in markup
