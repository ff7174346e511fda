"""An administrator at the pages of users and tenants, posting what their forms would."""

import re
from html import unescape

from accounts.directory import members_of
from accounts.tenants import tenants_of
from tests.blueprints.pages.visiting import signed_in


def value_of(html, attribute):
    """Of the first field that has the attribute, such as `name="version"`."""
    return unescape(re.search(rf'{attribute}[^>]*?value="([^"]*)"', html)[1])


class Manager:
    def __init__(self, person):
        self.world = person.world
        self.me = person.principal
        self.client = signed_in(person)

    def member(self, email):
        with self.world.database.read() as session:
            return next(each for each in members_of(session, self.me.domain.id) if each.email == email)

    def tenant(self, name):
        with self.world.database.read() as session:
            return next(each.uuid for each in tenants_of(session, self.me.domain.id) if each.name == name)

    def path(self, email):
        return f"/admin/users/{self.member(email).uuid}"

    def form(self, email):
        """As a browser would send it untouched."""
        html = self.client.get(self.path(email)).text.partition("<template")[0]
        rows = re.findall(r'name="attribute".*?value="([^"]*)".*?<textarea[^>]*>(.*?)</textarea>', html, re.DOTALL)
        details = self.member(email).details
        return {
            **{name: value_of(html, f'name="{name}"') for name in ("version", "full_name", "timezone")},
            "role": details.role,
            "tenant": details.tenant_uuid,
            "attribute": [unescape(name) for name, _ in rows],
            "values": [unescape(text).replace("\n", "\r\n") for _, text in rows],
        }

    def edit(self, email, /, **changes):
        return self.client.post(self.path(email), data=self.form(email) | changes)

    def disable(self, email, disabled=True):
        return self.client.post(f"{self.path(email)}/state", data={"disabled": str(disabled).lower()})

    def invite(self, email, **fields):
        form = {"email": email, "role": "sales", "tenant": self.me.tenant.uuid, **fields}
        return self.client.post("/admin/users/new", data=form, follow_redirects=True)

    def new_link(self, email, **options):
        return self.client.post(f"{self.path(email)}/link", follow_redirects=True, **options)

    def switch(self, name):
        return self.client.post("/admin/tenants/switch", data={"tenant": self.tenant(name)})
