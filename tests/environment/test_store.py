"""The cache of environments keeps to its limit."""

import os

import pytest

from citeark_engine import InputError, Monitor
from citeark_engine._environment._store import Store


@pytest.fixture
def use(tmp_path, monkeypatch):
    """Each entry has a megabyte, and two fit. It is in use while the store that is returned lives."""
    monkeypatch.setenv("CITEARK_CACHE_GB", "0.0025")

    def build(folder):
        (folder / "file").write_bytes(bytes(10**6))
        return {}

    def use(name, *, prunes=True):
        for path in tmp_path.glob("*/*"):
            os.utime(path, (earlier := path.stat().st_mtime - 60, earlier))
        store = Store(tmp_path, prunes=prunes)
        store.entry(name, build, Monitor())
        return store

    return use


def kept(root):
    return "".join(sorted(path.parts[-3] for path in root.glob("*/build-*/file")))


def test_the_least_recently_used_goes_first_and_can_be_built_again(use, tmp_path):
    for name in "abac":
        use(name)
    assert kept(tmp_path) == "ac"
    use("b")
    assert kept(tmp_path) == "bc"


def test_one_in_use_stays(use, tmp_path):
    stores = [use(name) for name in "abc"]
    assert kept(tmp_path) == "abc"
    del stores[1:]
    use("d")
    assert kept(tmp_path) == "ad"


def test_nothing_goes_where_jobs_outlive_their_worker(use, tmp_path):
    for name in "abc":
        use(name, prunes=False)
    assert kept(tmp_path) == "abc"
    use("d")
    assert kept(tmp_path) == "abcd"


def test_downloads_go_once_they_take_half_as_much(use, tmp_path):
    (tmp_path / "downloads").mkdir()
    (tmp_path / "downloads/wheel").write_bytes(bytes(2 * 10**6))
    for name in "abc":
        use(name)
    assert not (tmp_path / "downloads").exists()


def test_a_limit_that_is_no_number(use, monkeypatch):
    monkeypatch.setenv("CITEARK_CACHE_GB", "20GB")
    with pytest.raises(InputError, match="CITEARK_CACHE_GB must be a number of gigabytes, not '20GB'"):
        use("a")
