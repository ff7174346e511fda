from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest
from sqlalchemy import func, select
from werkzeug.security import generate_password_hash

from accounts import passwords
from accounts.invitations import issue_token
from models.sign_in import FailedAttempt, KnownSource
from tests.blueprints.pages.visiting import signed_in, words
from tests.support.identity_provider import worker_of

ADA, RIGHT = "ada@example.com", "correct horse"
# Addresses that are set aside for examples. They only ever label a request to the test client.
OFFICE, ELSEWHERE = "192.0.2.1", "198.51.100.1"


@pytest.fixture
def ada(world, monkeypatch):
    """With a cheap scrypt, since these tests check hundreds of passwords."""
    monkeypatch.setattr(passwords, "generate_password_hash", partial(generate_password_hash, method="scrypt:1024:8:1"))
    return world.user(ADA, "member", password=RIGHT)


def login(world, password=RIGHT, address=OFFICE, email=ADA, **options):
    body, origin = {"email": email, "password": password}, {"REMOTE_ADDR": address}
    return world.app.test_client().post("/api/v1/auth/login", json=body, environ_base=origin, **options)


def guess(world, times, **options):
    return [login(world, "a guess", **options).status_code for _ in range(times)]


def test_five_wrong_passwords_bring_a_wait_that_grows_and_says_nothing_of_the_email(world, ada, monkeypatch):
    assert [*guess(world, 4), login(world).status_code] == [401] * 4 + [200]
    answers = []
    for email in (" ADA@example.com", "nobody@example.com"):
        assert guess(world, 5, email=email) == [401] * 5
        with monkeypatch.context() as patch:
            patch.setattr(passwords, "check_password_hash", lambda *_: pytest.fail("hashed"))
            refused = login(world, email=email.strip().lower())
        answers.append((refused.status_code, refused.headers["Retry-After"], refused.json))
    message = "Too many wrong passwords. Try again in 1 minute."
    assert answers == [(429, "60", {"error": "too_many_attempts", "message": message, "details": {}})] * 2

    page = world.client.post("/login", data={"email": ADA, "password": RIGHT}, environ_base={"REMOTE_ADDR": OFFICE})
    assert (page.status_code, page.headers["Retry-After"]) == (429, "60")
    assert (message in words(page.text), f'value="{ADA}"' in page.text) == (True, True)

    waits = [60]
    for _ in range(5):
        world.clock.advance(seconds=waits[-1])
        assert guess(world, 2) == [401, 429]
        waits.append(int(login(world).headers["Retry-After"]))
    assert waits == [60, 120, 240, 480, 900, 900]
    world.clock.advance(seconds=900)
    assert login(world).status_code == 200


@pytest.mark.both_databases
def test_the_count_is_exact_across_workers_and_right_passwords_never_count(world, ada):
    with worker_of(world) as other, ThreadPoolExecutor(24) as pool:
        workers = [world, other] * 12
        assert {each.status_code for each in pool.map(login, workers)} == {200}
        wrong = pool.map(lambda worker: login(worker, "a guess").status_code, workers)
        assert Counter(wrong) == {401: 5, 429: 19}

    world.clock.advance(days=91)
    guess(world, 1, address=ELSEWHERE)
    with world.database.read() as session:
        counts = [session.scalar(select(func.count()).select_from(model)) for model in (FailedAttempt, KnownSource)]
    assert counts == [1, 0]


def test_a_guesser_locks_out_neither_the_owner_nor_the_office(world, ada):
    world.user("bo@example.com", "member", password=RIGHT)
    form, in_office = {"email": ADA, "password": RIGHT}, {"environ_base": {"REMOTE_ADDR": OFFICE}}
    world.client.post("/login", data=form, **in_office)
    world.client.post("/logout")
    assert guess(world, 6)[-1] == 429
    assert login(world, email="bo@example.com").status_code == 200
    assert login(world, address=ELSEWHERE).status_code == 200
    assert world.client.post("/login", data=form, **in_office).status_code == 303
    assert login(world).status_code == 429

    assert [guess(world, 1, address=f"2001:db8::{host}") for host in range(6)] == [[401]] * 5 + [[429]]
    assert [guess(world, 1, address=f"203.0.113.{host}") for host in range(21)] == [[401]] * 20 + [[429]]
    assert login(world, address=ELSEWHERE).status_code == 200
    assert world.client.post("/login", data=form, **in_office).status_code == 303
    assert login(world, address="203.0.113.99").headers["Retry-After"] == "900"
    world.clock.advance(minutes=15)
    assert login(world, address="203.0.113.99").status_code == 200


@pytest.mark.both_databases
def test_one_password_tried_on_many_emails_waits_but_the_office_does_not(world, ada, monkeypatch):
    monkeypatch.setattr("accounts.throttle.EMAILS_FROM_ONE", 3)
    world.user("bo@example.com", "member", password=RIGHT)
    assert login(world).status_code == 200
    assert guess(world, 3, email="0@example.com") == [401] * 3
    world.clock.advance(minutes=5)
    assert [login(world, email=f"{n}@example.com").status_code for n in (1, 2, 3)] == [401, 401, 429]
    assert login(world).status_code == 200
    assert login(world, email="bo@example.com").headers["Retry-After"] == "600"
    assert login(world, email="bo@example.com", address=ELSEWHERE).status_code == 200
    world.clock.advance(minutes=10)
    assert [login(world, email=f"{n}@example.com").status_code for n in (3, 4)] == [401, 429]


def test_a_forwarded_address_counts_only_as_far_as_the_proxies_wrote_it(world, ada):
    def via(worker, password, route):
        return login(worker, password, headers={"X-Forwarded-For": route}).status_code

    with worker_of(world, proxies=1) as proxied:
        assert [via(proxied, "a guess", f"192.0.2.{n}, {ELSEWHERE}:{n}") for n in range(6)] == [401] * 5 + [429]
        assert via(proxied, RIGHT, f"{ELSEWHERE}, 203.0.113.1") == 200
    assert [via(world, "a guess", f"203.0.113.{n}") for n in range(6)] == [401] * 5 + [429]


@pytest.mark.both_databases
def test_a_reset_lifts_the_wait_and_ends_every_token(world, ada):
    refresh = {"Authorization": f"Bearer {login(world).json['auth']['refresh_token']}"}
    assert guess(world, 6)[-1] == 429
    with world.database.write() as session:
        token = issue_token(session, ada.user_id, world.clock())
    assert guess(world, 6) == [401] * 5 + [429]
    assert world.client.post("/invitation", data={"token": token, "password": "the new one"}).status_code == 303
    assert login(world, "the new one").status_code == 200
    assert world.client.post("/api/v1/auth/refresh", headers=refresh).status_code == 401


def test_the_current_password_in_a_change_cannot_be_guessed(world, ada):
    change = partial(signed_in(ada).post, "/account/password")
    wrong, right = ({"current": current, "password": "the new one"} for current in ("a guess", RIGHT))
    assert [change(data=wrong).status_code for _ in range(5)] == [422] * 5
    refused = change(data=right)
    assert (refused.status_code, refused.headers["Retry-After"]) == (429, "60")
    assert "Too many wrong passwords" in refused.text
    refresh = {"Authorization": f"Bearer {login(world).json['auth']['refresh_token']}"}
    world.clock.advance(minutes=1)
    assert change(data=right).status_code == 303
    assert world.client.post("/api/v1/auth/refresh", headers=refresh).status_code == 401
