import stat
from contextlib import closing

import pytest

from app import Settings, SettingsError, create_app
from tests.support.world import World


@pytest.mark.sqlite_only
def test_each_installation_makes_its_own_secret_and_keeps_it_private(tmp_path):
    with closing(World(Settings(tmp_path / "a"))) as first, closing(World(Settings(tmp_path / "b"))):
        token = first.user("ana@example.com", "clerk").token
    assert (tmp_path / "a/secret_key").read_text() != (tmp_path / "b/secret_key").read_text()
    assert {path.name: stat.S_IMODE(path.stat().st_mode) for path in (tmp_path / "a").iterdir()} == {
        "secret_key": 0o600,
        "steward.db": 0o600,
    }
    with closing(World(Settings(tmp_path / "a"))) as restarted:
        assert restarted.client.get("/ai/v1/tools", headers={"Authorization": f"Bearer {token}"}).status_code == 200


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("STEWARD_SECRET_KEY", "short"),
        ("STEWARD_DATABASE_URL", "mysql://u:hunter2@127.0.0.1/x"),
        ("STEWARD_DATABASE_URL", "postgresql://u:hunter2@127.0.0.1:port/x"),
    ],
)
def test_a_wrong_setting_is_named_and_never_repeated(tmp_path, name, value):
    with pytest.raises(SettingsError, match=name) as refusal:
        create_app(Settings.from_environment({"STEWARD_HOME": str(tmp_path), name: value}))
    assert "hunter2" not in str(refusal.value)


@pytest.mark.sqlite_only
def test_a_home_may_have_any_name(tmp_path):
    home = tmp_path / "données 100%? #1"
    World(Settings(home)).close()
    assert (home / "steward.db").stat().st_size > 0
