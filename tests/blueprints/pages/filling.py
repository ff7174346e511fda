"""Filling in a page's form, and posting what a browser would."""

from html.parser import HTMLParser

from tests.blueprints.pages.visiting import signed_in, words


class Screen:
    """The page that an administrator has open."""

    def __init__(self, person, path):
        self.client = signed_in(person)
        self._show(self.client.get(path))

    def submit(self, status=200, form=None, **changes):
        """`form` is the name of a control in it. A button is given as a change, and None unticks a box."""
        forms = _Forms(self.html).forms
        action, values = next(each for each in forms if (form or next(iter(changes))) in each[1])
        data = {name: value for name, value in (values | changes).items() if value is not None}
        self._show(self.client.post(action or self.path, data=data, follow_redirects=True))
        assert self.status == status, self.text
        return self

    def value(self, name):
        return next(values[name] for _, values in _Forms(self.html).forms if name in values)

    def button(self, name):
        return _Forms(self.html).buttons[name]

    def _show(self, response):
        self.path, self.status = response.request.url, response.status_code
        self.html = response.text.partition("<main")[2].partition(">")[2].partition("</main>")[0]
        self.text = words(self.html)


class _Forms(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.forms, self.buttons, self._select, self._area = [], {}, None, None
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        given = dict(attributes)
        name, values = given.get("name"), self.forms[-1][1] if self.forms else {}
        if tag == "form":
            self.forms.append((given.get("action"), {}))
        elif tag == "button" and name:
            self.buttons[name] = given.get("value", "")
        elif tag == "input" and given.get("type") == "checkbox":
            values.setdefault(name, []).extend([given.get("value", "on")] * ("checked" in given))
        elif tag == "input":
            values[name] = given.get("value") or ""
        elif tag == "select":
            self._select = name
        elif tag == "option" and self._select and ("selected" in given or self._select not in values):
            values[self._select] = given["value"]
        elif tag == "textarea":
            self._area, values[name] = name, ""

    def handle_data(self, data):
        if self._area:
            self.forms[-1][1][self._area] = data.replace("\n", "\r\n")

    def handle_endtag(self, tag):
        if tag in ("select", "textarea"):
            self._select = self._area = None
