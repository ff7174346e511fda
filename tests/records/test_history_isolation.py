"""Two tenants that differ only in what a reader may not see must read alike to that reader."""

import random
import re
from contextlib import suppress
from copy import deepcopy
from io import BytesIO

import pytest

from files.audit import write_log
from records.errors import RefusedError
from records.history import Criteria
from records.query import Query, Sort
from tests.blueprints.pages.visiting import signed_in
from tests.files.importing import Importer
from tests.support.changing import delete, history_of, undo, update
from tests.support.shop import DOCUMENT

pytestmark = pytest.mark.both_databases

_UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_STEPS = 22


class Office:
    """`public` decides what happens within the reader's sight, and `secret` all the rest."""

    def __init__(self, world, name, public, secret, folder):
        world.apply(DOCUMENT, domain=name)
        self.name, self.public, self.secret = name, random.Random(public), random.Random(secret)
        self.boss = world.user("boss@example.com", "domain_admin", domain=name, attributes={"region": "North"})
        self.sales = world.user("sales@example.com", "sales", domain=name, attributes={"region": "North"})
        self.importer = Importer(self.boss, folder)
        customers = ({"name": each, "region": each, "credit_note": self.hush()} for each in ("North", "South"))
        self.north, self.south = self.boss.create("customer", *customers)
        self.numbers = {"near": iter(range(1, 1000)), "far": iter(range(1000, 9000))}
        self.add(3)

    def hush(self):
        return f"{self.secret.randrange(70_000, 80_000)}"

    def orders(self, side):
        found = self.boss.view.items(Query("order", sort=(Sort("number"),), limit=500))
        return [each for each in found if (each["number"] < 1000) == (side == "near")]

    def some(self, side):
        chance, orders = self.public if side == "near" else self.secret, self.orders(side)
        return chance.sample(orders, min(len(orders), chance.randint(side == "near", 2)))

    def new_rows(self, near):
        sides = [("near", self.north)] * near + [("far", self.south)] * self.secret.randint(0, 2)
        return [
            {"number": next(self.numbers[side]), "total": 1, "cost": self.hush(), "customer_uuid": customer["uuid"]}
            for side, customer in sides
        ]

    def add(self, near):
        self.boss.create("order", *self.new_rows(near))

    def edit(self, step):
        status = self.public.choice(["open", "shipped"])
        near = self.some("near")
        # Some already have the status, and so change in the hidden field alone, or not at all.
        near += [each for each in self.orders("near") if each["status"] == status and self.secret.random() < 0.5]
        hidden = {"cost": self.hush()} if self.secret.random() < 0.6 else {}
        with suppress(RefusedError):
            update(self.boss, "order", *near, *self.some("far"), status=status, request=f"step {step}", **hidden)

    def remove(self, step):
        is_undone = self.public.random() < 0.5
        with suppress(RefusedError):
            change = delete(self.boss, "order", *self.some("near"), *self.some("far"))
            if is_undone:
                undo(self.boss, change)

    def refresh(self, step):
        rows = [each | {"total": step + 2} if self.public.random() < 0.3 else each for each in self.orders("near")]
        rows = [each for each in rows if self.public.random() < 0.9]
        rows += [each | {"total": self.hush()} for each in self.orders("far") if self.secret.random() < 0.7]
        rows = [each | {"cost": self.hush()} if self.secret.random() < 0.4 else each for each in rows]
        names = ("number", "total", "cost", "customer_uuid")
        rows += self.new_rows(self.public.randint(not self.orders("near"), 1)) or self.new_rows(0)
        lines = [names, *([str(row[name]) for name in names] for row in rows)]
        self.importer.load({"order.csv": "\n".join(map(",".join, lines))}, key="number", replace=True)

    def unseen(self):
        with suppress(RefusedError):
            match self.secret.randrange(5):
                case 0:
                    self.boss.create("ticket", {"subject": self.hush()})
                case 1:
                    undo(self.boss, update(self.boss, "order", *self.orders("near"), cost=self.hush()))
                case 2:
                    update(self.boss, "customer", self.north, self.south, credit_note=self.hush(), request="step")
                case 3:
                    update(self.boss, "order", *self.some("far"), total=self.hush())
                case 4:
                    delete(self.boss, "order", *self.some("far"))

    def live(self):
        for step in range(_STEPS):
            self.unseen()
            self.public.choice([self.edit, self.edit, self.remove, self.refresh, lambda _: self.add(2)])(step)
        narrowed = deepcopy(DOCUMENT)
        narrowed["policies"] = [narrowed["policies"][0] | {"role": "domain_admin"}]
        self.boss.world.apply(narrowed, domain=self.name)
        return self

    def readings(self):
        """All that the two restricted readers can get. Uuids are numbered in the order in which they appear."""
        found, cursor = [], ""
        while cursor is not None:
            page = self.boss.request("GET", f"/api/v1/audit?limit=4&cursor={cursor}")
            found.append(page.text)
            cursor = page.json["next_cursor"]
            for change in page.json["changes"]:
                found.append(self.sales.request("GET", f"/api/v1/audit/{change['change_id']}?limit=2&offset=1").text)
        boss, sales = signed_in(self.boss), signed_in(self.sales)
        for path in ("", "?q=step", "?operation=import", "?entity=order&operation=undo", "/export.csv"):
            with boss.get(f"/admin/audit{path}", headers={"HX-Request": "true"}) as response:
                assert response.status_code == 200
                found.append(response.text)
        found += [sales.get(f"/records/order/{each['uuid']}/history").text for each in self.orders("near")]
        write_log(history_of(self.sales), Criteria(), "csv", file := BytesIO())
        with history_of(self.sales).everything(Criteria(), 10_000) as (total, _):
            assert total == file.getvalue().count(b"\n") - 1
        numbers = {}
        text = _UUID.sub(lambda uuid: f"#{numbers.setdefault(uuid[0], len(numbers))}", "\n".join(found))
        return [*text.splitlines(), total]


@pytest.mark.parametrize("seed", range(2))
def test_what_is_hidden_makes_no_difference(world, tmp_path, seed):
    one, other = (Office(world, name, seed, f"{name}{seed}", tmp_path).live().readings() for name in ("one", "other"))
    assert one == other
    text = "\n".join(one[:-1])
    assert all(words in text for words in ("Updated", "Restored", "Imported", "Deleted"))
    assert not re.search(r"Cost|Credit note|South|Ticket|\b7[0-9],?[0-9]{3}\b", text)
