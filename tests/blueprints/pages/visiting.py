"""Visiting the pages without a browser, and reading what comes back."""

import re
from html import unescape

from blueprints.identity import COOKIE

HTMX = {"HX-Request": "true"}


def signed_in(person):
    client = person.world.app.test_client()
    client.set_cookie(COOKIE, person.world.services.sign_ins.open_for_browser(person.principal))
    return client


def words(html):
    """The text of some markup, with its tags and runs of space each made one space."""
    return " ".join(unescape(re.sub(r"<[^>]*>", " ", html)).split())


def rows(html):
    """The cells of every table row that is not a header."""
    found = (re.findall(r"<td.*?</td>", row, re.DOTALL) for row in re.findall(r"<tr>.*?</tr>", html, re.DOTALL))
    return [[words(cell) for cell in cells] for cells in found if cells]


class Chat:
    """Posts what the component's forms would. Each method gives the HTML that was streamed."""

    def __init__(self, person, session_id="talk"):
        self.client = signed_in(person)
        self.session_id = session_id
        self.gate_id = None

    def send(self, message, status=200, **fields):
        return self._post("/chat/messages", status, message=message, **fields)

    def decide(self, approved, status=200):
        return self._post("/chat/decisions", status, gate_id=self.gate_id, approved=str(approved).lower())

    def reloaded(self):
        return self.client.get("/chat", headers=HTMX).text

    def _post(self, path, status, **fields):
        with self.client.post(path, data={"session_id": self.session_id, **fields}, headers=HTMX) as response:
            assert response.status_code == status, response.text
            html = re.sub(r"^data: ", "", response.text, flags=re.MULTILINE)
        if waiting := re.search(r'name="gate_id" value="(\w+)"', html):
            self.gate_id = waiting[1]
        return html
