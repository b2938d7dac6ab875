"""Requirements as people write them."""

import pytest

from ansible_collections.airflow_hybrid.cluster.plugins.plugin_utils.inventory import requirement_lines
from ansible_collections.airflow_hybrid.cluster.plugins.plugin_utils.io import requirements
from ansible_collections.airflow_hybrid.cluster.plugins.plugin_utils.refusal import PlanError


@pytest.fixture
def read(tmp_path):
    def read(text, encoding="utf-8"):
        (tmp_path / "requirements.txt").write_bytes(text.encode(encoding))
        (reader := requirements.Reader("user")).file(tmp_path / "requirements.txt")
        return reader

    return read


def said(needs):
    return [(need.line, need.where) for need in needs]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_includes_comments_and_windows_line_ends(read, tmp_path, encoding):
    (tmp_path / "more").mkdir()
    (tmp_path / "more/base.txt").write_text("--constraint=../limits.txt\nnumpy \\\n  --hash=sha256:ab\n")
    (tmp_path / "limits.txt").write_text("numpy<3")
    request = read("# Ours\r\n\r\n-r more/base.txt  # shared\r\npandas >= 2  # why\r\n", encoding).request
    assert said(request.needs) == [("numpy", "base.txt:2"), ("pandas>=2", "requirements.txt:4")]
    assert request.needs[0].hashes == ["sha256:ab"]
    assert said(request.constraints) == [("numpy<3", "limits.txt:1")]


def test_a_variable_takes_what_a_file_takes(tmp_path):
    (tmp_path / "base.txt").write_text("numpy")
    typed = ["# Ours", "", None, "-r base.txt", "pandas  # why", "git+https://git.example.com/sales@v1"]
    assert requirement_lines.lines("\n".join(filter(None, typed))) == requirement_lines.lines(typed)
    (reader := requirements.Reader("user")).variable("airflow_requirements", requirement_lines.lines(typed), tmp_path)
    assert [need.line for need in reader.request.needs] == ["numpy", "git+https://git.example.com/sales@v1", "pandas"]
    with pytest.raises(ValueError, match=r"must be a requirement such as .*pandas=2"):
        requirement_lines.lines(["pandas=2"])


def test_logins_are_kept_apart(read, monkeypatch):
    monkeypatch.setenv("TOKEN", "hidden")
    reader = read(
        "-e git+https://ci:${TOKEN}@git.example.com/sales.git@v1#egg=sales&subdirectory=lib\n"
        "--extra-index-url https://ci:hidden@packages.example.com/simple --pre\n"
    )
    assert reader.request.needs[0].line == "sales @ git+https://git.example.com/sales.git@v1#subdirectory=lib"
    assert reader.request.options == ["--extra-index-url=https://packages.example.com/simple", "--prerelease=allow"]
    assert b"hidden" not in reader.request.dump()
    assert reader.logins["git+https://git.example.com/sales.git"] == "git+https://ci:hidden@git.example.com/sales.git"


def test_a_local_archive_goes_into_the_build(read, tmp_path):
    (wheel := tmp_path / "sales-1-py3-none-any.whl").touch()
    reader = read(f"./{wheel.name}")
    assert {f"file:///{name}": file for name, file in reader.files.items()} == {reader.request.needs[0].line: wheel}


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("pandas=2", 'must be a requirement such as pandas==2.3.3, and is "pandas=2"'),
        ("-r absent.txt", "absent.txt, and there is no such file"),
        ("-r requirements.txt", "leads back to this file"),
        ("-r https://ci:hidden@example.com/r.txt", "Save it as a file"),
        ("-c", "nothing after it"),
        ("--user", "the option --user"),
        ("-e .", "Build a wheel of it"),
        ("-f wheels", "set airflow_wheels_dir"),
        ("git+ssh://git@git.example.com/sales", "Use git+https"),
        ("sales @ https://ci:hidden@example.com/a.whl oops", "must be a requirement"),
        ("sales==${NOT_SET_ANYWHERE}", "is not set where Ansible runs"),
    ],
)
def test_a_bad_line_is_named_with_its_place(read, line, words):
    with pytest.raises(PlanError, match=r"^requirements\.txt:2: ") as refusal:
        read(f"numpy\n{line}\n")
    assert words in str(refusal.value)
    assert "hidden" not in str(refusal.value)
