import pytest

from tests.files.importing import Importer


@pytest.fixture
def importer(world, tmp_path):
    return Importer(world.user("importer@example.com", "domain_admin"), tmp_path)
