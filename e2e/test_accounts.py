"""Which credential reaches the API when a session is learnt from. The home also has a personal login."""

import json

import pytest

from sandbox import FAKE_KEY, TARGET, Terminal, wait_until

COMMAND = TARGET / "release/claude-memory"
PERSONAL, WORK, WORK_TOKEN = "sk-ant-oat01-personal", "sk-ant-work", "sk-ant-oat01-work"
HELPER = {"apiKeyHelper": "cat ./key"}
WORDS = "We always use pnpm in this repository, because the lock file of npm broke the build twice. " * 4
HOST = {"CLAUDE_CODE_PROVIDER_MANAGED_BY_HOST": "1"}
SCRUB = {"CLAUDE_CODE_SUBPROCESS_ENV_SCRUB": "1"}


@pytest.fixture
def home(box):
    login = {"accessToken": PERSONAL, "refreshToken": "none", "expiresAt": 4102444800000, "scopes": ["user:inference"]}
    (box.config / ".credentials.json").write_text(json.dumps({"claudeAiOauth": login}))
    del box.env["ANTHROPIC_API_KEY"]
    (box.project / "key").write_text(WORK)
    return box


def add_settings(path, settings):
    path.parent.mkdir(exist_ok=True)
    path.write_text(json.dumps({**(json.loads(path.read_text()) if path.exists() else {}), **settings}))


def queue(box):
    return json.loads(box.run(COMMAND, "stats", "--json"))["queue"]


def hold_session(box, *flags, **env):
    """Returns once the worker has learnt from it, or has found that it cannot."""
    box.run(box.root / "bin/claude", "-p", WORDS, *flags, **env)
    wait_until(
        "the worker has tried to learn",
        lambda: "learning from" in box.log() or "has not learnt" in box.log(),
        box.log,
        seconds=30,
    )
    box.run(COMMAND, "flush")


@pytest.mark.parametrize(
    ("file", "settings"),
    [
        ("settings.json", HELPER),
        ("settings.local.json", HELPER),
        ("settings.json", {"env": {"ANTHROPIC_AUTH_TOKEN": WORK}}),
    ],
)
def test_a_projects_account_is_used(home, file, settings):
    add_settings(home.project / ".claude" / file, settings)
    (home.project / "CLAUDE.md").write_text("Words of the repository.")
    hold_session(home)
    assert home.api.nested_credentials == [WORK]
    assert "Words of the repository" not in json.dumps(home.api.nested)


def test_a_projects_key_wins_over_the_users_as_it_did_in_the_session(home):
    add_settings(home.config / "settings.json", {"env": {"ANTHROPIC_API_KEY": "sk-ant-personal"}})
    add_settings(home.project / ".claude/settings.local.json", {"env": {"ANTHROPIC_API_KEY": WORK}})
    hold_session(home)
    assert home.api.nested_credentials == [WORK]


@pytest.mark.parametrize(
    ("mistake", "flags"),
    [({"cleanupPeriodDays": "soon"}, []), ({"feedbackSurveyRate": "never"}, []), ({}, ["--setting-sources", "user"])],
)
def test_a_helper_that_the_client_ignored_is_not_run(home, mistake, flags):
    add_settings(home.project / ".claude/settings.json", {"apiKeyHelper": "touch ran; cat key", **mistake})
    hold_session(home, *flags)
    assert home.api.nested_credentials == [PERSONAL] and not (home.project / "ran").exists()


@pytest.mark.parametrize(
    ("mode", "login", "cause"),
    [
        (SCRUB, {"ANTHROPIC_API_KEY": WORK}, "CLAUDE_CODE_SUBPROCESS_ENV_SCRUB"),
        ({}, {"CLAUDE_CODE_OAUTH_TOKEN": WORK_TOKEN}, "CLAUDE_CODE_OAUTH_TOKEN"),
        (HOST, {"CLAUDE_CODE_OAUTH_TOKEN": WORK_TOKEN}, "Claude Desktop"),
        (HOST, {"ANTHROPIC_API_KEY": WORK}, "Claude Desktop"),
    ],
)
def test_a_login_that_is_kept_from_hooks_waits_for_a_shell_that_has_it(home, mode, login, cause):
    hold_session(home, **mode, **login)
    assert not home.api.nested and cause in queue(home)[0]["status"] and cause in home.run(COMMAND, "doctor")
    home.run(COMMAND, "flush", **login)
    assert home.api.nested_credentials == list(login.values())
    stored = b"".join(path.read_bytes() for path in (home.config / "memcore").rglob("*") if path.is_file())
    assert WORK.encode() not in stored and WORK_TOKEN.encode() not in stored


def test_a_scrubbed_session_on_the_stored_login_is_learnt_from(home):
    hold_session(home, **SCRUB)
    assert home.api.nested_credentials == [PERSONAL]


def test_a_helper_from_the_command_line_waits_and_its_variables_are_used(home):
    hold_session(home, "--settings", json.dumps(HELPER))
    assert not home.api.nested and "--settings" in queue(home)[0]["status"]
    home.ask(WORDS, "--settings", json.dumps({"env": {"ANTHROPIC_API_KEY": WORK}}))
    wait_until("the work account is used", lambda: home.api.nested_credentials == [WORK], home.log)


def test_a_hosts_session_is_read_on_the_stored_login_once_the_user_allows_it(home):
    home.configure("[privacy]\nany_account = true\n")
    hold_session(home, **HOST, CLAUDE_CODE_OAUTH_TOKEN=WORK_TOKEN)
    assert home.api.nested_credentials == [PERSONAL]


def test_the_sessions_own_binary_is_used_when_none_is_on_the_path(home):
    hold_session(home, PATH="/usr/bin:/bin", ANTHROPIC_API_KEY=WORK)
    assert home.api.nested_credentials == [WORK]


def test_a_key_that_the_user_declined_is_not_used(home):
    home.env["ANTHROPIC_API_KEY"] = FAKE_KEY
    answers = {
        "hasCompletedOnboarding": True,
        "customApiKeyResponses": {"approved": [], "rejected": [FAKE_KEY[-20:]]},
        "projects": {str(home.project): {"hasTrustDialogAccepted": True}},
    }
    add_settings(home.home / ".claude.json", answers)
    with Terminal(home) as terminal:
        terminal.submit(WORDS[:180] + " That is all, thank you very much.")
        terminal.wait_for_stop_hooks()
    wait_until("the model is called", lambda: home.api.nested, home.log)
    assert set(home.api.credentials) == {PERSONAL}
