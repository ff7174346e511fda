"""Generated orders and customers, as CSV files for Steward and as a SQLite file for a peer."""

import csv
import random
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from datetime import date, timedelta
from pathlib import Path

STATUSES = ("open", "packed", "shipped", "returned")
# 125 of them, so that one matches 8,000 of a million rows.
CITIES = [
    f"{start}{middle}{end}"
    for start in ("Ash", "Bram", "Corn", "Dun", "Elm")
    for middle in ("a", "en", "ing", "ley", "ow")
    for end in ("bury", "field", "ford", "ton", "wick")
]
COLUMNS = ("order_id", "customer_id", "status", "city", "amount", "cost", "placed", "tracking_code")
POLICY = {
    "policies": [
        {
            "role": "clerk",
            "default_access": "read",
            "rules": [{"entity": "orders", "can_update": True, "hidden_fields": ["cost"]}],
        }
    ]
}


def customer_count(rows: int) -> int:
    return max(10, rows // 100)


def write_csv(folder: Path, rows: int) -> list[Path]:
    tables = {"customers.csv": (("customer_id", "name"), _customers(rows)), "orders.csv": (COLUMNS, _orders(rows))}
    for name, (header, records) in tables.items():
        with (folder / name).open("w", newline="") as file:
            writer = csv.writer(file)
            writer.writerow(header)
            writer.writerows(records)
    return [folder / name for name in tables]


def write_sqlite(path: Path, rows: int) -> None:
    """`orders` has the indexes that an import makes; `tuned` also has one made for the timed query."""
    with closing(sqlite3.connect(path)) as connection, connection:
        for table in ("orders", "tuned"):
            connection.execute(
                f"CREATE TABLE {table} (order_id INTEGER PRIMARY KEY, customer_id INTEGER, status TEXT, city TEXT,"
                " amount REAL, cost REAL, placed TEXT, tracking_code TEXT)"
            )
            connection.executemany(f"INSERT INTO {table} VALUES (?, ?, ?, ?, ?, ?, ?, ?)", _orders(rows))
        connection.execute("CREATE TABLE customers (customer_id INTEGER PRIMARY KEY, name TEXT)")
        connection.executemany("INSERT INTO customers VALUES (?, ?)", _customers(rows))
        connection.execute("CREATE INDEX by_customer ON orders (customer_id)")
        connection.execute("CREATE INDEX by_city ON tuned (city, amount)")
        connection.execute("ANALYZE")


def _customers(rows: int) -> Iterator[tuple[int, str]]:
    return ((number, f"Account {number}") for number in range(1, customer_count(rows) + 1))


def _orders(rows: int) -> Iterator[tuple[object, ...]]:
    draw = random.Random(rows)
    for number in range(1, rows + 1):
        cents = draw.randint(100, 500_000)
        yield (
            number,
            draw.randint(1, customer_count(rows)),
            draw.choice(STATUSES),
            draw.choice(CITIES),
            f"{cents / 100:.2f}",
            f"{cents * 0.006:.2f}",
            str(date(2024, 1, 1) + timedelta(days=draw.randrange(1000))),
            f"TR{draw.getrandbits(40):010X}",
        )
