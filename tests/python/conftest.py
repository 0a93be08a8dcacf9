import pytest

from helpers import Key


def pytest_addoption(parser):
    parser.addoption("--tap", action="store_true", help="end with a line of TAP for each test")


def pytest_terminal_summary(terminalreporter, config):
    if not config.getoption("--tap"):
        return
    for outcome in "passed", "skipped", "failed", "error":
        verdict = "ok" if outcome in ("passed", "skipped") else "not ok"
        for report in terminalreporter.stats.get(outcome, []):
            note = f" # skip {report.longrepr[2]}" if outcome == "skipped" else ""
            terminalreporter.write_line(f"{verdict} {report.nodeid}{note}")


@pytest.fixture(scope="session")
def key(tmp_path_factory):
    return Key(tmp_path_factory.mktemp("keys") / "identity.txt")


@pytest.fixture(scope="session")
def other_key(tmp_path_factory):
    return Key(tmp_path_factory.mktemp("keys") / "other.txt")


@pytest.fixture(autouse=True)
def no_default_identity(monkeypatch):
    monkeypatch.delenv("GPUCRYPT_IDENTITY", raising=False)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "file.age"
