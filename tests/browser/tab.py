"""One browser tab, driven as a person would, and watched for errors."""

from playwright.sync_api import expect


class Tab:
    def __init__(self, page, address):
        self.page = page
        self.log = page.get_by_role("log")
        self.box = page.get_by_role("textbox", name="Message")
        self.notice = page.locator("#chat-notice")
        self.card = page.locator(".gate").last
        self.posts = []
        self._problems = []
        self._expected = []
        # Chromium reports a violation of the CSP as an error on the console.
        page.on("console", lambda line: line.type in ("error", "warning") and self._problems.append(line.text))
        page.on("pageerror", lambda error: self._problems.append(str(error)))
        page.on("request", lambda request: self._note(request, address))

    def expect_errors(self, *fragments):
        self._expected += fragments

    def unexpected_problems(self):
        return [text for text in self._problems if not any(fragment in text for fragment in self._expected)]

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def send(self, text):
        self.wait()
        self.box.fill(text)
        self.box.press("Enter")

    def ask(self, text):
        with self.page.expect_response("**/chat/messages"):
            self.send(text)
        self.wait()

    def press(self, name):
        # On a page that has only just come, a button may be there before its script is.
        self.page.wait_for_load_state("domcontentloaded")
        self.button(name).click()
        self.wait()

    def reload(self):
        self.page.reload()
        self.wait()

    def wait(self):
        expect(self.page.locator("#chat")).to_have_attribute("data-state", "idle")

    def _note(self, request, address):
        if not request.url.startswith(address):
            self._problems.append(f"loaded {request.url}")
        if request.method == "POST":
            self.posts.append(request.url.removeprefix(address))
