"""The browser in which pages are tested."""

import os
import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import sync_playwright

PROGRAMS = ("chromium", "chromium-browser", "google-chrome")


@contextmanager
def launched():
    if not (program := next(filter(None, map(shutil.which, PROGRAMS)), None)):
        stop = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        stop("the browser test needs chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


def watched(tab):
    """A list that gains every error, message and request for the network."""
    trouble = []
    tab.on("request", lambda r: r.url.startswith(("file:", "data:")) or trouble.append(r.url))
    tab.on("console", lambda message: trouble.append(message.text))
    tab.on("pageerror", trouble.append)
    return trouble
