"""Filling in a record's form as a browser would send it."""

import re
from html.parser import HTMLParser

from werkzeug.datastructures import MultiDict

from blueprints.pages.drafts import control_name


class Form(HTMLParser):
    def __init__(self, client, path):
        super().__init__()
        self._client, self._path = client, path.partition("?")[0]
        self._read(client.get(path))
        assert self.response.status_code == 200

    def fill(self, **values):
        for field, value in values.items():
            self.sent.setlist(control_name(field), value if isinstance(value, list) else [value])
        return self

    def send(self, status=303):
        """A form that comes back takes this one's place."""
        data = MultiDict((name, re.sub("\r\n?|\n", "\r\n", value)) for name, value in self.sent.items(multi=True))
        response = self._client.post(self._path, data=data)
        assert response.status_code == status, response.text
        if status in (409, 422):
            self._read(response)
        return response

    def problem(self, field):
        about = self.controls[control_name(field)]["aria-describedby"]
        return re.search(f'id="{about}" class="problem">(.*?)<', self.response.text, re.DOTALL)[1]

    def _read(self, response):
        self.response, self.sent, self.controls, self.radios = response, MultiDict(), {}, []
        self._open = None
        self.feed(re.search(r'<form class="section record-form".*?</form>', response.text, re.DOTALL)[0])

    def handle_starttag(self, tag, attrs):
        attributes = dict(attrs)
        if "id" in attributes:
            self.controls[attributes["id"]] = attributes | {"tag": tag}
        if tag in ("select", "textarea"):
            self._open = (tag, attributes["name"])
            self.sent[attributes["name"]] = ""
        elif tag == "option" and "selected" in attributes:
            self.sent[self._open[1]] = attributes["value"]
        elif tag == "input" and (attributes.get("type") not in ("checkbox", "radio") or "checked" in attributes):
            self.sent.add(attributes["name"], attributes["value"])
        if attributes.get("type") == "radio":
            self.radios.append((attributes["name"], attributes["value"]))

    def handle_data(self, data):
        if self._open and self._open[0] == "textarea":
            self.sent[self._open[1]] = data.removeprefix("\n")

    def handle_endtag(self, tag):
        if tag in ("select", "textarea"):
            self._open = None
