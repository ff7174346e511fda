"""A record that has every type, holding the values that a form is likeliest to spoil."""

from decimal import Decimal

DOCUMENT = {
    "schemas": [
        {"name": "Maker", "attributes": [{"name": "name"}, {"name": "code", "type": "integer"}]},
        {
            "name": "Sample",
            "attributes": [
                {"name": "name", "mandatory": True, "description": "As on its label."},
                {"name": "line"},
                {"name": "notes", "type": "text"},
                {"name": "count", "type": "integer", "default": 1},
                {"name": "price", "type": "decimal", "scale": 3},
                {"name": "ratio", "type": "float"},
                {"name": "passed", "type": "boolean"},
                {"name": "made", "type": "date", "default": "today"},
                {"name": "seen", "type": "datetime"},
                {"name": "founded", "type": "datetime"},
                {"name": "grade", "values": ["A", "B"]},
                {"name": "tags", "list": True},
                {"name": "sizes", "list": True, "values": ["S", "M", "L"]},
                {"name": "visits", "type": "datetime", "list": True},
                {"name": "extra", "type": "json"},
                {"name": "ticket"},
                {"name": 'a "b"\n&c=%20 名'},
                {"name": "maker_code", "type": "integer"},
            ],
            "references": [{"name": "Maker", "field": "maker_code", "to": "code"}],
        },
    ]
}

RECORD = {
    "name": " Bolt ",
    "line": "one\rtwo",
    "notes": "\n\nfirst\r\nsecond </textarea> \n",
    "count": 2**63 - 1,
    "price": Decimal("9007199254740993.001"),
    "ratio": 1.2345678901234567e-30,
    "passed": False,
    "made": "0099-01-02",
    # The second 01:30 of that night in New York.
    "seen": "2026-11-01T06:30:00.123456Z",
    "founded": "1850-01-01T12:00:00Z",
    "tags": ["a\nb", "", " c"],
    "sizes": ["L", "S", "L"],
    "visits": ["2026-11-01T06:30:00.5Z"],
    "extra": {"n": Decimal("1.10"), "s": "\r\n"},
    "ticket": "T-1",
    'a "b"\n&c=%20 名': "odd",
}


def add_oddities(world):
    """Someone in New York, and the record as they see it."""
    world.apply(DOCUMENT)
    person = world.user("ny@example.com", "domain_admin", timezone="America/New_York")
    person.create("maker", {"name": "Acme", "code": 7}, {"name": "Acorn", "code": 8}, {"name": "Keyless"})
    [record] = person.create("sample", RECORD)
    return person, record
