import io
from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy import func, select

from files.choices import read_options
from files.jobs import Job, wait_for_jobs
from files.uploads import Uploads
from models.imports import Upload, UploadPart
from records.errors import NotFoundError

pytestmark = pytest.mark.both_databases


@pytest.fixture
def uploads(importer):
    return Uploads(importer.person.world.services.records, importer.person.principal)


def settled(uploads, id_):
    wait_for_jobs(60)
    return uploads.get(id_)


def previewed(uploads, text=b"n\n1\n2\n", **options):
    upload = uploads.add([("things.csv", io.BytesIO(text))])
    Job(uploads, upload, str).preview(read_options(options))
    return settled(uploads, upload.id)


def count(world, model):
    with world.database.read() as session:
        return session.scalar(select(func.count()).select_from(model))


def test_an_upload_confirmed_many_times_at_once_loads_once(world, importer, uploads):
    id_ = previewed(uploads, append=True).id
    jobs = [Job(uploads, uploads.get(id_), str) for _ in range(5)]
    with ThreadPoolExecutor(5) as pool:
        list(pool.map(Job.carry_out, jobs))
    done = settled(uploads, id_)
    assert (done.status, importer.rows("things"), count(world, UploadPart)) == ("imported", [(1,), (2,)], 0)
    assert not uploads.discard(done)


def test_a_file_of_several_parts_comes_back_whole(uploads):
    content = bytes(range(251)) * 40_000
    with uploads.on_disk(uploads.add([("a", io.BytesIO(content)), ("b", io.BytesIO(b"x"))])) as files:
        assert [file.path.read_bytes() for file in files] == [content, b"x"]


def test_a_refusal_at_the_last_moment_comes_back_with_a_new_preview(importer, uploads):
    upload = previewed(uploads)
    importer.load("n\n5\n")
    Job(uploads, upload, str).carry_out()
    after = settled(uploads, upload.id)
    assert after.state["error"].startswith("Nothing was imported.")
    assert (after.status, after.state["preview"]["is_ready"], importer.rows("things")) == ("previewed", False, [(5,)])


def test_an_import_that_a_stopping_server_ends_loads_nothing_and_says_so(importer, uploads):
    upload = previewed(uploads)
    Job(uploads, upload, str, must_end=lambda: True).carry_out()
    wait_for_jobs(60)
    after = uploads.get(upload.id)
    assert (after.status, "server was stopping" in after.state["error"]) == ("failed", True)
    assert importer.person.view.readable == []


def test_a_discarded_upload_is_never_loaded(world, importer, uploads):
    upload = previewed(uploads)
    assert uploads.discard(upload)
    Job(uploads, upload, str).carry_out()
    assert (importer.person.view.readable, count(world, UploadPart)) == ([], 0)


def test_an_upload_is_its_owners_and_lasts_a_day(world, uploads):
    upload = uploads.add([("a.csv", io.BytesIO(b"n\n1\n"))])
    with pytest.raises(NotFoundError):
        Uploads(world.services.records, world.user("other@example.com", "domain_admin").principal).get(upload.id)
    assert not uploads.is_silent(uploads.get(upload.id))
    world.clock.advance(minutes=6)
    assert uploads.is_silent(uploads.get(upload.id))
    world.clock.advance(days=1)
    assert uploads.waiting() == []
    uploads.add([("b.csv", io.BytesIO(b"n\n1\n"))])
    assert (count(world, Upload), count(world, UploadPart)) == (1, 1)
