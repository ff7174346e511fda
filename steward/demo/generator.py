"""Makes up one tenant's records: the same ones on every start, dated back from today."""

import random
from datetime import timedelta
from decimal import Decimal
from itertools import product as combinations
from typing import Any

from records.change import Origin
from records.schema import Record
from records.writer import Writer
from steward.demo.catalogue import NAME_ENDS, NAME_STARTS, PLACES, PRODUCTS, TICKET_SUBJECTS

_CENT = Decimal("0.01")


class Generator:
    def __init__(self, writer: Writer, assignees: list[str]) -> None:
        self._writer = writer
        self._assignees = assignees
        self._now = writer.view.now
        self._today = self._now.date()
        self._random = random.Random(writer.view.principal.tenant.name)

    def fill(self, customer_count: int) -> None:
        customers = self._save("customer", self._customers(customer_count))
        products = self._save("product", self._products())
        orders = self._orders(customers, products, 5 * customer_count)
        self._save("invoice", [self._invoice(order) for order in orders if order["shipped_date"]])
        self._save("ticket", self._tickets(customers, products, customer_count))

    def _save(self, entity: str, records: list[Record]) -> list[Record]:
        return self._writer.apply(self._writer.plan_create(entity, records), Origin("demo")).items

    def _pick(self, **weights: int) -> Any:
        return self._random.choices(list(weights), list(weights.values()))[0]

    def _ages(self, count: int, most_days: int) -> list[float]:
        """Days ago, oldest first, and denser towards today, as in a growing business."""
        return sorted((most_days * self._random.random() ** 1.4 for _ in range(count)), reverse=True)

    def _customers(self, count: int) -> list[Record]:
        customers = []
        for start, (end, segment) in self._random.sample(list(combinations(NAME_STARTS, NAME_ENDS)), count):
            city, country, region = self._random.choice(PLACES)
            site = f"{start}{end}".lower().replace(" ", "").replace("é", "e")
            customers.append(
                {
                    "name": f"{start} {end}",
                    "segment": segment,
                    "city": city,
                    "country": country,
                    "region": region,
                    "email": f"orders@{site}.example" if self._random.random() < 0.93 else None,
                    "active": self._random.random() < 0.9,
                    "credit_limit": self._random.choice([1000, 2500, 5000, 10000, 25000]),
                    "signup_date": self._today - timedelta(days=self._random.randint(3, 1400)),
                }
            )
        return customers

    def _products(self) -> list[Record]:
        return [
            {
                "name": name,
                "sku": f"{category[:3].upper()}-{number}",
                "category": category,
                "price": price,
                "cost": (Decimal(price) * self._random.randint(48, 72) / 100).quantize(_CENT),
                "stock": self._random.randint(0, 12 if Decimal(price) > 500 else 400) * (self._random.random() < 0.88),
                "discontinued": self._random.random() < 0.1,
            }
            for category, entries in PRODUCTS.items()
            for number, (name, price) in enumerate(entries, 101)
        ]

    def _orders(self, customers: list[Record], products: list[Record], count: int) -> list[Record]:
        # The last few customers have never ordered.
        buyers = customers[:-4]
        orders, baskets = [], []
        for number, age in enumerate(map(int, self._ages(count, 540)), 1001):
            day = self._today - timedelta(days=age)
            signed_up = [each for each in buyers if each["signup_date"] <= day and (each["active"] or age > 120)]
            basket = self._basket(products)
            to_ship = self._random.randint(1, 9)
            status = "pending" if age < to_ship else "shipped" if age < to_ship + 5 else "delivered"
            status = "cancelled" if self._random.random() < 0.04 else status
            baskets.append(basket)
            orders.append(
                {
                    "number": number,
                    "customer_uuid": self._random.choice(signed_up)["uuid"],
                    "status": status,
                    "total": sum(item["price"] * quantity for item, quantity in basket),
                    "margin": sum((item["price"] - item["cost"]) * quantity for item, quantity in basket),
                    "order_date": day,
                    "shipped_date": day + timedelta(days=to_ship) if status in ("shipped", "delivered") else None,
                }
            )
        saved = self._save("order", orders)
        lines = [
            {
                "parent_uuid": order["uuid"],
                "product_uuid": item["uuid"],
                "quantity": quantity,
                "unit_price": item["price"],
            }
            for order, basket in zip(saved, baskets, strict=True)
            for item, quantity in basket
        ]
        self._save("order_line", lines)
        return saved

    def _basket(self, products: list[Record]) -> list[tuple[Record, int]]:
        weights = [1 if item["price"] > 500 else 6 for item in products]
        chosen = self._random.choices(products, weights, k=self._random.randint(1, 4))
        distinct = {item["uuid"]: item for item in chosen}.values()
        return [(item, 1 if item["price"] > 500 else self._random.choice([2, 4, 6, 10, 12, 20])) for item in distinct]

    def _invoice(self, order: Record) -> Record:
        issued = order["shipped_date"]
        paid = issued + timedelta(days=self._random.randint(3, 45 if self._random.random() < 0.9 else 200))
        status = "void" if self._random.random() < 0.01 else "paid" if paid <= self._today else "unpaid"
        return {
            "number": f"INV-{order['number']}",
            "customer_uuid": order["customer_uuid"],
            "order_uuid": order["uuid"],
            "status": status,
            "amount": order["total"],
            "issue_date": issued,
            "due_date": issued + timedelta(days=30),
            "paid_date": paid if status == "paid" else None,
        }

    def _tickets(self, customers: list[Record], products: list[Record], count: int) -> list[Record]:
        tickets = []
        for number, age in enumerate(self._ages(count, 240), 1):
            item, subject = self._random.choice(products), self._random.choice(TICKET_SUBJECTS)
            opened = self._now - timedelta(days=age)
            status = self._pick(open=6, waiting=2, closed=2) if age < 21 else self._pick(open=2, waiting=1, closed=12)
            refunded = status == "closed" and "damaged" in subject
            tickets.append(
                {
                    "number": number,
                    "subject": subject.format(product=item["name"].partition(",")[0]),
                    "status": status,
                    "priority": self._pick(low=3, normal=8, high=3, urgent=1),
                    "customer_uuid": self._random.choice(
                        [c for c in customers if (self._today - c["signup_date"]).days > age + 1]
                    )["uuid"],
                    "assignee": self._random.choice(self._assignees) if self._random.random() < 0.9 else None,
                    "created_at": opened.replace(second=0, microsecond=0),
                    "refund": item["price"] if refunded else None,
                }
            )
        return tickets
