import pytest

from lexmend_service import cli
from lexmend_service.errors import CommandError
from lexmend_service.guard_factory import load_vocabulary_file
from lexmend_service.settings import GuardSettings, ServeSettings


def load_settings(*arguments, settings_class=ServeSettings):
    return cli.config.load_settings(settings_class, cli.parse_arguments(["serve", *map(str, arguments)]))


@pytest.fixture
def write_file(tmp_path):
    def write(content, name="file"):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return tmp_path / name

    return write


def test_defaults_are_safe():
    settings = load_settings()
    assert (settings.host, settings.mode, settings.allow_repair_header) == ("127.0.0.1", "score", False)
    assert settings.edit_log is None


def test_flags_override_variables_and_variables_override_the_file(write_file, monkeypatch):
    config = write_file('port = 1\nworkers = 1\nmode = "repair"\nvocabulary = ["file"]')
    monkeypatch.setenv("LEXMEND_PORT", "2")
    monkeypatch.setenv("LEXMEND_WORKERS", "2")
    monkeypatch.setenv("LEXMEND_VOCABULARY", '["one", "two"]')
    settings = load_settings("--config", config, "--port", 3, "--protect", "a+", "--protect", "b+")
    assert (settings.port, settings.workers, settings.mode) == (3, 2, "repair")
    assert settings.vocabulary == ["one", "two"]
    assert [pattern.pattern for pattern in settings.protect] == ["a+", "b+"]


def test_every_command_can_share_the_services_file(write_file, monkeypatch):
    monkeypatch.setenv("LEXMEND_CONFIG", str(write_file('port = 1\neffort = "thorough"')))
    assert load_settings(settings_class=GuardSettings).effort == "thorough"


def test_files_as_windows_saves_them_and_paths_beside_the_config(write_file):
    write_file("\ufeffZyxel\r\n\r\n# people\r\n  José  \r\n", "words.txt")
    config = write_file('\ufeffvocabulary = ["Acme"]\r\nvocabulary_file = "words.txt"\r\n')
    assert load_vocabulary_file(load_settings("--config", config)).vocabulary == ["Acme", "Zyxel", "José"]


def test_vocabulary_file_ignores_comments(write_file):
    path = write_file("Zyxel  # teh router, a brand\nC#\nAcme Cloud\t// ours\n\ufeff# second file\n")
    assert load_vocabulary_file(load_settings("--vocabulary-file", path)).vocabulary == [
        "Zyxel",
        "C#",
        "Acme Cloud",
    ]


def test_tokenizer_in_the_config_is_a_path_beside_it_or_a_name(write_file, tmp_path):
    def load_tokenizer(value):
        return load_settings("--config", write_file(f'tokenizer = "{value}"')).tokenizer

    (tmp_path / "model").mkdir()
    assert load_tokenizer("model") == str(tmp_path / "model")
    assert load_tokenizer("tokenizer.json") == str(tmp_path / "tokenizer.json")
    assert load_tokenizer("acme/model") == "acme/model"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("a\nb;c", "line 2, looks like a row"),
        ("a\nJosé".encode("cp1252"), "line 2, is not UTF-8"),
        ("a".encode("utf-16"), "not UTF-8"),
        ("a".encode("utf-16-le"), "UTF-16"),
    ],
)
def test_vocabulary_is_never_misread(write_file, content, cause):
    with pytest.raises(CommandError, match=cause):
        load_vocabulary_file(load_settings("--vocabulary-file", write_file(content)))


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--upsteam=x"], "did you mean --upstream"),
        (["--port", "http"], "setting port"),
        (["--canary", "10"], "less than or equal to 1"),
        (["--protect", "("], "regular expression"),
        (["--typed-tags", "<q>"], "bare name"),
        (["--upstream", "localhost:11434"], "give a URL"),
        (["--upstream", "http://me:SECRET@localhost"], "without credentials"),
        (["--upstream", "http://me:SECRET"], "give a URL"),
        (["--upstream-api-key", "SECRET"], "needs api_key"),
        (["--api-key", "SECRET\n"], "no space or line end"),
        (["--api-key", ""], "api_key is empty"),
        (["--admin-port", "8080"], "must differ"),
        (["--config", "missing.toml"], "cannot read missing.toml"),
    ],
)
def test_bad_flag_names_the_cause_and_no_secret(arguments, cause):
    with pytest.raises(CommandError, match=cause) as error:
        load_settings(*arguments)
    assert "SECRET" not in str(error.value)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("Max-Queue = 1", "did you mean max_queue"),
        ("port 1", "line 1"),
        ('config = "other.toml"', "unknown setting config"),
        ("canary = true", "canary takes a value, not true or false"),
        ('cache_dir = ""', "cache_dir is empty"),
    ],
)
def test_bad_file_names_the_cause(write_file, content, cause):
    with pytest.raises(CommandError, match=cause):
        load_settings("--config", write_file(content))


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("LEXMEND_MDOE", "did you mean LEXMEND_MODE"),
        ("LEXMEND_APIKEY", "did you mean LEXMEND_API_KEY"),
        ("LEXMEND_VOCABULARY", "is JSON"),
    ],
)
def test_bad_variable_names_the_cause(monkeypatch, name, cause):
    monkeypatch.setenv(name, "a,b")
    with pytest.raises(CommandError, match=cause):
        load_settings()


@pytest.mark.parametrize("name", ["cache_dir", "config"])
def test_empty_path_variable_is_an_error(monkeypatch, name):
    monkeypatch.setenv(f"LEXMEND_{name.upper()}", "")
    with pytest.raises(CommandError, match=f"{name} is empty"):
        load_settings()


def test_tilde_in_a_variable_expands_to_the_home_directory(monkeypatch, tmp_path):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("LEXMEND_EDIT_LOG", "~/edits.jsonl")
    assert load_settings().edit_log == tmp_path / "edits.jsonl"


def test_other_programs_variables_are_ignored(monkeypatch, capsys):
    monkeypatch.setenv("LEXMEND_SERVICE_HOST", "other")
    monkeypatch.setenv("LEXMEND_KEY", "other")
    assert load_settings() == ServeSettings()
    assert capsys.readouterr().err == "lexmend: ignoring LEXMEND_KEY, which is not a setting\n"
