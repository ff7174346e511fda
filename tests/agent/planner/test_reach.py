"""Names and keys that lie several references away, or that two things have. The requests are model-written."""

from contextlib import closing

import pytest

from app import Settings
from tests.agent.planner.conftest import NAME, attributes
from tests.agent.planner.test_analysis import rows, talk
from tests.support.world import World


def schema(name, /, *references, **fields):
    return {"name": name, "attributes": attributes(**fields), "references": [{"name": each} for each in references]}


SCHEMAS = [
    schema("Label", name=NAME),
    schema("Band", "Label", name=NAME),
    schema("Album", "Band", name=NAME),
    schema("Song", "Album", name=NAME, composer="string"),
    schema("Sale", "Song", amount="decimal", ship_region="string"),
    schema("Region", name=NAME),
]

# Band, song, composer, amount and region.
SALES = [
    ("Tin Owl", "Tin Owl", "Ada Moss", 1, "Coast"),
    ("Tin Owl", "Rust", "Ada Moss", 10, "Hills"),
    ("Quartz", "Vein", "Quartz", 2, "Coast"),
    ("Quartz", "Seam", "Ada Moss", 20, "Hills"),
]


@pytest.fixture(scope="module")
def admin(tmp_path_factory):
    with closing(World(Settings(tmp_path_factory.mktemp("music")))) as world:
        world.apply({"schemas": SCHEMAS})
        person, albums = world.user("admin@example.com", "domain_admin"), {}
        [label] = person.create("label", {"name": "Attic"})
        for name, album in (("Tin Owl", "Perch"), ("Quartz", "Strata")):
            [band] = person.create("band", {"name": name, "label_uuid": label["uuid"]})
            [albums[name]] = person.create("album", {"name": album, "band_uuid": band["uuid"]})
        for band, name, composer, amount, region in SALES:
            [song] = person.create("song", {"name": name, "composer": composer, "album_uuid": albums[band]["uuid"]})
            person.create("sale", {"song_uuid": song["uuid"], "amount": amount, "ship_region": region})
        yield person


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("revenue by band", [("Quartz", 22), ("Tin Owl", 11)]),
        ("top 1 bands by revenue", [("Quartz", 22)]),
        ("best selling band", [("Quartz", 22)]),
        ("revenue for band Tin Owl", [11]),
        ("revenue for Attic", [33]),
        ("revenue by region", [("Hills", 30), ("Coast", 3)]),
        ("revenue by ship region", [("Hills", 30), ("Coast", 3)]),
    ],
)
def test_a_far_or_shadowed_name_is_reached(admin, question, expected):
    assert rows(talk(admin, question)) == expected


@pytest.mark.parametrize(("name", "figures"), [("Tin Owl", [[1], [11]]), ("Quartz", [[2], [22]])])
def test_a_name_that_two_things_have_is_offered_each_way(admin, name, figures):
    assert sorted(rows(talk(admin, f"revenue for {name}", pick)) for pick in "12") == figures
