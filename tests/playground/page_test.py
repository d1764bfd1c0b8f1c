"""The page in Chromium. With TICKMARK_SCREENSHOTS set to a folder, each test leaves a picture there."""

import json
import os
import shutil
import tempfile
import unittest
from collections.abc import Callable
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

from playground import ROOT, Json, Server, job, serving, simulated_board
from selenium.webdriver import ActionChains, Chrome, ChromeOptions, Keys
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

LOOP = "int f(int n) {\n  int sum = 0;\n  for (volatile int i = 0; i < n; ++i)\n    sum += i;\n  return sum;\n}\n"


def start_browser(downloads: str) -> Any:
    options = ChromeOptions()
    options.binary_location = shutil.which("chromium") or "chromium"
    for flag in (
        "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
        "--disable-component-update --disable-sync --disable-dev-shm-usage --window-size=1400,1100"
    ).split():
        options.add_argument(flag)
    if os.geteuid() == 0:
        options.add_argument("--no-sandbox")
    options.add_experimental_option("prefs", {"download.default_directory": downloads})
    return Chrome(options=options, service=Service(shutil.which("chromedriver") or "chromedriver"))


class PageTest(unittest.TestCase):
    server: Server
    browser: Any
    downloads: str

    @classmethod
    def setUpClass(cls) -> None:
        probe = cls.enterClassContext(simulated_board())
        cls.server = cls.enterClassContext(serving("--probe", probe, "--time-limit", "100s"))
        cls.downloads = cls.enterClassContext(tempfile.TemporaryDirectory())
        cls.browser = cls.enterClassContext(start_browser(cls.downloads))

    def tearDown(self) -> None:
        if folder := os.environ.get("TICKMARK_SCREENSHOTS"):
            self.browser.save_screenshot(f"{folder}/{self.id().split('.test_')[1]}.png")
        self.assertEqual([entry for entry in self.browser.get_log("browser") if entry["source"] != "network"], [])

    def find(self, selector: str) -> Any:
        return self.browser.find_element(By.CSS_SELECTOR, selector)

    def texts(self, selector: str) -> list[str]:
        script = "return [...document.querySelectorAll(arguments[0])].map((node) => node.textContent)"
        return list(self.browser.execute_script(script, selector))

    def wait(self, condition: Callable[[], object]) -> None:
        WebDriverWait(self.browser, 60, poll_frequency=0.2).until(lambda _: condition())

    def wait_for(self, selector: str, text: str = "") -> None:
        self.wait(lambda: any(text in each for each in self.texts(selector)))

    def wait_for_results(self, text: str = "") -> None:
        self.wait_for("#answer:not([inert]) #results:not(:empty)", text)

    def open(self, state: Json | None = None, version: int = 1) -> None:
        fragment = "#" + urlencode({"v": version, "state": json.dumps(state)}) if state else ""
        self.browser.get(self.server.url + fragment)

    def type_code(self, text: str) -> None:
        self.find(".CodeMirror").click()
        ActionChains(self.browser).key_down(Keys.CONTROL).send_keys("a").key_up(Keys.CONTROL).send_keys(text).perform()

    def test_opening_example(self) -> None:
        self.open()
        self.wait_for_results("-mfloat-abi=soft")
        titles = ["Cycles over inputs", "Histogram", "Max cycles", "Code bytes", "Stack bytes"]
        self.assertEqual(self.texts("figcaption"), titles)
        self.assertIn("tickmark run fut.c --call 'fut(-1000..1000)'", self.find("#command").text)
        ActionChains(self.browser).move_to_element_with_offset(self.find("canvas"), 60, -70).click().perform()
        self.wait_for("#listing h2", "-mfloat-abi=soft")
        self.assertIn("__aeabi_fmul", self.find("#listing").text)

    def test_point_opens_its_listing_and_hovering_links_lines(self) -> None:
        request = job(LOOP, calls=["f(1..3)"])
        self.open(request)
        self.wait_for_results()
        ActionChains(self.browser).move_to_element_with_offset(self.find("canvas"), 20, -30).click().perform()
        self.wait_for("#listing h2", f"f(2): {self.server.results(request)[0]['samples'][1]['cycles']} cycles")
        self.assertTrue(self.texts(".spent"))
        line = self.browser.find_elements(By.CSS_SELECTOR, ".CodeMirror-code .CodeMirror-line")[3]
        ActionChains(self.browser).move_to_element(line).perform()
        self.wait_for(".listing .source.linked", "sum += i")
        ActionChains(self.browser).move_to_element(self.find(".listing [data-source='f.c:3']")).perform()
        self.wait_for(".CodeMirror-code > :has(.linked)", "for (volatile")

    def test_point_of_a_benchmark_opens_that_input(self) -> None:
        loop = "TICKMARK_MEASURE() { for (volatile int i = 0; i < n; ++i) {} }"
        request = job(f"#include <tickmark.h>\nTICKMARK_RANGE(spin, int, n, 1, 3) {{ {loop} }}", calls=[])
        self.open(request)
        self.wait_for_results()
        ActionChains(self.browser).move_to_element_with_offset(self.find("canvas"), 20, -30).click().perform()
        self.wait_for("#listing h2", f"spin(2): {self.server.results(request)[0]['samples'][1]['cycles']} cycles")

    def test_editing_and_comparing(self) -> None:
        self.open(job())
        self.wait_for_results()
        self.type_code("int g(int x) { return 100 / x; } int f(int x) { return x; }")
        self.find("#calls").send_keys("\ng(1..4)")
        self.find("#targets summary").click()
        self.find("#targets [value=cortex-m0]").click()
        self.wait_for_results("cortex-m0")
        self.assertIn("Disagrees with f", self.find("#results").text)
        self.assertIn("Max cycles", self.texts("figcaption"))

    def test_compile_error_shows_at_its_line_as_text(self) -> None:
        self.open(job("int f(int x) { return x; }\n#error <img src=x>\n"))
        self.wait_for(".CodeMirror-code > :nth-child(2) .diagnostic.bad", "<img src=x>")
        self.assertIn("<img src=x>", self.find("#log").text)
        self.assertEqual(self.texts("img"), [])

    def test_markup_in_names_stays_text(self) -> None:
        source = "struct img {}; template <class T> int f(int x) { return x; } // <img src=x>"
        self.open(job(source, "f.cpp", calls=["f<img>(1..4)"]))
        self.wait_for_results("f<img>")
        self.find(".picks button").send_keys(Keys.ENTER)
        self.wait_for("#listing", "<img src=x>")
        self.assertEqual(self.texts("img"), [])
        self.open(job(name="<img src=x>.c"))
        self.wait_for("#log", "'<img src=x>.c' cannot name a file")
        self.assertEqual(self.texts("img"), [])

    def test_search_and_bound(self) -> None:
        self.open(job(LOOP, calls=["f(0..20)"]))
        self.wait_for_results()
        self.find("#worst").click()
        self.wait_for_results("Proven")
        self.assertIn("f(20)", self.find("#results").text)
        self.find("#bound").click()
        self.wait_for("#answer:not([inert]) #command", "tickmark bound")
        self.find(".picks button").click()
        self.wait_for("#listing h2", "The worst path through f")

    def test_narrow_and_dark(self) -> None:
        command = self.browser.execute_cdp_cmd
        self.addCleanup(command, "Emulation.clearDeviceMetricsOverride", {})
        self.addCleanup(command, "Emulation.setEmulatedMedia", {"features": []})
        window = {"width": 400, "height": 1300, "deviceScaleFactor": 1, "mobile": False}
        command("Emulation.setDeviceMetricsOverride", window)
        command("Emulation.setEmulatedMedia", {"features": [{"name": "prefers-color-scheme", "value": "dark"}]})
        self.open(job(LOOP))
        self.wait_for_results()
        self.assertLessEqual(self.find("html").get_property("scrollWidth"), 400)
        self.assertEqual(self.find("body").value_of_css_property("background-color"), "rgba(18, 22, 28, 1)")

    def test_progress_and_cancel(self) -> None:
        self.open(job(LOOP, calls=["f(100000..190000)"]))
        self.wait_for("#status", "inputs")
        self.find("#cancel").click()
        self.assertEqual(self.find("#status").text, "Cancelled")

    def test_share_link(self) -> None:
        self.open(job(LOOP + "// π & 100%", flags=["-Os"], clock="168MHz"))
        self.wait_for_results("168 MHz")
        results = self.texts("#results")
        clipboard = ["clipboardReadWrite", "clipboardSanitizedWrite"]
        self.browser.execute_cdp_cmd("Browser.grantPermissions", {"permissions": clipboard})
        self.find("#share").click()
        self.wait_for("#status", "Copied")
        link = self.browser.execute_script("return navigator.clipboard.readText()")
        self.assertNotIn(self.server.token, link + self.browser.current_url)
        self.browser.get("about:blank")
        self.browser.get(link)
        self.wait_for_results()
        self.assertEqual(self.texts("#results"), results)
        self.assertIn("π & 100%", self.find(".CodeMirror").text)
        self.browser.execute_script("localStorage.clear()")
        self.browser.refresh()
        self.wait_for("#log", "lacks the token")
        self.open(job(), version=2)
        self.wait_for("#log", "another version")

    def test_share_links_of_every_release(self) -> None:
        links = sorted(ROOT.glob("tests/manual/formats/*/link.txt"))
        self.assertTrue(links)
        for link in links:
            self.browser.get(self.server.url + link.read_text().strip())
            self.wait_for_results("triple(1..4) on stm32f103 at 72 MHz")
            self.assertIn("-Os -DFACTOR=3", self.find("#command").text)
            self.assertIn("π & 100%", self.find(".CodeMirror").text)

    def test_gallery_and_downloads(self) -> None:
        self.open(job())
        self.wait_for("#cards button")
        self.find("#examples").click()
        self.find("#cards button:nth-child(4)").click()
        self.wait_for_results("divide")
        for extension in ("json", "csv", "html"):
            self.find(f"#download-{extension}").click()
            file = Path(self.downloads, f"tickmark.{extension}")
            self.wait(lambda: file.exists() and "divide" in file.read_text())

    def test_calibration(self) -> None:
        self.open(job())
        self.wait_for_results()
        self.find("#calibrate").click()
        self.wait_for_results("systick")
        self.assertIn("2^24", self.texts("#results td"))

    def test_board_runs_only_on_a_click(self) -> None:
        self.open(job(targets=["board"]))
        self.wait_for("#status", "Click Measure")
        self.type_code("int f(int x) { return -x; }")
        self.wait_for("#status", "Click Measure")
        self.assertEqual(self.texts("#results"), [""])
        self.find("#run").click()
        self.wait_for("#command", "--probe 127.0.0.1:")


if __name__ == "__main__":
    unittest.main()
