import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.shared import missing
from tests.support.stacks import PENGUINS, Embedded

OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
# The first job may have to compile its kernels.
PATIENCE_MS = 120_000


@pytest.fixture(scope="package")
def browser():
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    if not path:
        missing("chromium is not on PATH")
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=OFFLINE)


@pytest.fixture(scope="package")
def stack(browser, tmp_path_factory):
    folder = tmp_path_factory.mktemp("dashboard")
    with Embedded(folder) as running:
        yield running
    log = "".join(file.read_text() for file in folder.glob("serve*.log"))
    assert "Traceback" not in log, log


@pytest.fixture(scope="package")
def penguins(stack):
    return stack.upload(PENGUINS.read_bytes(), name="penguins")


@pytest.fixture
def page(browser, stack):
    """A page that must raise no error, break no policy and ask no other server for anything."""
    home = str(stack.client.base_url).rstrip("/")
    page = browser.new_page(base_url=home, viewport={"width": 1280, "height": 900})
    page.set_default_timeout(PATIENCE_MS)
    faults = []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda message: "Content Security Policy" in message.text and faults.append(message.text))
    page.on("request", lambda request: request.url.startswith(home) or faults.append(request.url))
    yield page
    page.close()
    assert not faults
