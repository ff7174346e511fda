import shutil
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from blueprints.identity import COOKIE
from tests.browser.tab import Tab

# Keeps the browser from calling anywhere on its own.
_FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
# Each window would load its address bar's menus as pages, and keep a renderer ready.
_UNSEEN = ["WebUIOmniboxPopup", "WebUIOmniboxAimPopup", "SpareRendererForSitePerProcess"]
# Chromium heeds only the last such flag, so this one must repeat what Playwright turns off.
_AS_PLAYWRIGHT = [
    *("AvoidUnnecessaryBeforeUnloadCheckSync", "AvoidCorsURLLoaderRestartOnRedirect", "DestroyProfileOnBrowserClose"),
    *("HttpsUpgrades", "HttpsFirstBalancedModeAutoEnable", "PaintHolding", "ThirdPartyStoragePartitioning"),
    *("AimEnabled", "LensOverlay", "MediaRouter", "NetworkTimeServiceQuerying", "OptimizationHints"),
    *("PreconnectToSearch", "SuppressFullscreenFromUnfocusedView"),
]
_FLAGS.append(f"--disable-features={','.join(_UNSEEN + _AS_PLAYWRIGHT)}")
_PATIENCE_MS = 20_000


@pytest.fixture(scope="package")
def browser():
    installed = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    expect.set_options(timeout=_PATIENCE_MS)
    with sync_playwright() as playwright:
        if installed is None and not Path(playwright.chromium.executable_path).exists():
            subprocess.run([sys.executable, "-m", "playwright", "install", "chromium"], check=True)
        with playwright.chromium.launch(executable_path=installed, args=_FLAGS) as launched:
            yield launched


@pytest.fixture
def visit(browser, world):
    """Opens a tab on the world's server. The test fails if any tab logs an error that it did not expect."""
    tabs = []
    with world.serving() as address, ExitStack() as contexts:

        def open_tab(path, person=None, **options):
            context = contexts.enter_context(browser.new_context(base_url=address, **options))
            context.set_default_timeout(_PATIENCE_MS)
            if person:
                cookie = world.services.sign_ins.open_for_browser(person.principal)
                context.add_cookies([{"name": COOKIE, "value": cookie, "url": address}])
            tabs.append(Tab(context.new_page(), address))
            tabs[-1].page.goto(path)
            return tabs[-1]

        yield open_tab
        unexpected = [problem for tab in tabs for problem in tab.unexpected_problems()]
    assert unexpected == []
