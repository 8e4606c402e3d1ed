"""Chromium, which can reach no host."""

from selenium import webdriver

from tests.support.tools import program


def chromium(width):
    options = webdriver.ChromeOptions()
    options.binary_location = program("chromium")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    for flag in ["--headless", "--no-sandbox", "--host-resolver-rules=MAP * ~NOTFOUND"]:
        options.add_argument(flag)
    options.add_experimental_option("mobileEmulation", {"deviceMetrics": {"width": width}})
    return webdriver.Chrome(options, webdriver.ChromeService(program("chromedriver")))
