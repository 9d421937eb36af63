import os
import random
import subprocess
import sys
from pathlib import PurePath

import pytest

from allheard.core.errors import InputError
from allheard.core.evidence.exclusions import BINARY, IGNORED, KEYS, LEADS_OUTSIDE
from allheard.core.evidence.file_kinds import holds_keys
from allheard.core.evidence.selection import Selection
from allheard.core.limits import EVIDENCE_BYTES
from tests.support.web_server import make_html, make_pdf


def test_a_folder_lists_all_that_it_leaves_out(project):
    project.write(
        {
            ".gitignore": "\ufeffbuild/\r\n*.log\r\n",
            "build/a.txt": "built",
            "build/b.txt": "built",
            "src/.gitignore": "!keep.log\n/local.py\n",
            "src/app.py": "\ufeffone\r\ntwo\r\n",
            "src/keep.log": "kept",
            "src/drop.log": "dropped",
            "src/local.py": "mine",
            ".ENV.local": "A=1",
            "tls/server.pem": "key",
            ".ssh/config": "Host",
            "logo.png": b"\x89PNG\r\n\x1a\n\0",
            "old.txt": b"caf\xe9",
            "blank.txt": "\n",
        }
    )
    (project.root / "out").symlink_to("../outside.txt")
    (project.root / "up").symlink_to("..")
    (project.root / "alias").symlink_to(".ENV.local")
    os.mkfifo(project.root / "pipe")
    texts, left_out = project.gather(".")
    assert list(texts) == [".gitignore", "old.txt", "src/.gitignore", "src/app.py", "src/keep.log"]
    assert texts["old.txt"] == "café"
    assert texts["src/app.py"] == "one\ntwo\n"
    assert left_out == {
        **dict.fromkeys(["build/", "src/drop.log", "src/local.py"], IGNORED),
        **dict.fromkeys([".ENV.local", "tls/server.pem", ".ssh/"], KEYS),
        **dict.fromkeys(["out", "up"], LEADS_OUTSIDE),
        "logo.png": BINARY,
        "blank.txt": "empty",
        "alias": "a link to .ENV.local",
        "pipe": "not a regular file",
    }


def test_ignore_rules_agree_with_git(project):
    project.commit({})
    folders = ["", "a/", "b/", "a/b/", "a/b/a/", "b/c.log/"]
    project.write({f"{folder}{name}": "text" for folder in folders for name in ("x.py", "y.log", "z z")})
    patterns = [
        "a",
        "b/",
        "/a",
        "a/b",
        "*.log",
        "*",
        "*/",
        "**/b",
        "a/**",
        "a/**/",
        "a/**/x.py",
        "a/*",
        "**/*",
    ]
    patterns += ["[xy].*", "?.py", "/*.py", "z\\ z", "x.py  ", "#x.py", "[", "\\", "**", "*.log/", "/"]
    chance = random.Random(1)
    for _ in range(25):
        rules = {
            f"{folder}.gitignore": "\n".join(
                chance.choice(("", "!")) + rule for rule in chance.sample(patterns, 3)
            )
            for folder in folders[:4]
        }
        project.write(rules)
        by_git = project.git("ls-files", "-z", "--others", "--exclude-standard").split("\0")[:-1]
        assert set(project.gather(".", "x.py")[0]) == {*by_git, "x.py"}, rules


def test_rules_from_above_apply_but_a_named_folder_or_file_is_read(project):
    project.commit({".gitignore": "*.log\nbuild/\n"})
    project.write({".git/info/exclude": "mine.*", "../ignore": "*.tmp"})
    project.git("config", "core.excludesFile", str(project.root.parent / "ignore"))
    project.write({f"build/{name}": "text" for name in ("a.txt", "b.log", "c.log", "mine.txt", "d.tmp")})
    texts, left_out = project.gather("build", "build/c.log")
    assert list(texts) == ["build/a.txt", "build/c.log"]
    assert left_out == dict.fromkeys(["build/b.log", "build/d.tmp", "build/mine.txt"], IGNORED)


@pytest.mark.parametrize(
    ("glob", "read", "left_out"),
    [
        ("*.py", ["a.py"], []),
        ("**/*.py", ["a.py", "src/b.py", "src/deep/c.py"], ["venv/"]),
        ("src/*.py", ["src/b.py"], []),
        ("s*/d*", ["src/deep/c.py"], []),
        ("src/[id].tsx", ["src/[id].tsx"], []),
    ],
)
def test_globs(project, glob, read, left_out):
    names = ["a.py", "src/b.py", "src/deep/c.py", "src/[id].tsx", "src/i.tsx", "venv/d.py", ".env"]
    project.write({".gitignore": "venv"} | dict.fromkeys(names, "text"))
    assert tuple(map(list, project.gather(glob))) == (read, left_out)


def test_one_file_under_several_names_is_one_source(project):
    project.write({"a.txt": "text"})
    (project.root / "soft.txt").symlink_to("a.txt")
    (project.root / "hard.txt").hardlink_to(project.root / "a.txt")
    assert project.gather("a.txt", "./a.txt", "soft.txt", "hard.txt", "*.txt")[0] == {"a.txt": "text"}


def test_keys_are_masked_and_a_key_file_is_left_out_even_by_name(project):
    project.write({"app.py": f"a = 'ghp_{'aB3' * 12}'\nb = 'dummy-key-1234'\n", ".env": "A=1"})
    (project.root / "alias").symlink_to(".env")
    texts, left_out = project.gather("app.py", ".env", "alias", keys=["dummy-key-1234"])
    assert texts == {"app.py": "a = '[redacted]'\nb = '[redacted]'\n"}
    assert project.gathered.documents[0].masked == 2
    assert left_out == {".env": KEYS}


@pytest.mark.parametrize(
    ("path", "message"),
    [
        ("missing.txt", "Cannot read missing.txt: No such file"),
        ("*.rs", "matches no file"),
        ("missing/*.py", "matches no file"),
        ("", "is not a path"),
        ("a\0b", "is not a path"),
        ("x" * 5000, "too long"),
        ("loop", "symbolic links"),
        ("pipe", "not a regular file"),
        ("logo.png", "logo.png is not text"),
        (".env", r"Nothing is left to read in the files named \(.env: a key"),
    ],
    ids=lambda value: repr(value[:12]),
)
def test_bad_paths_are_explained(project, path, message):
    project.write({"logo.png": b"\0", ".env": "A=1"})
    os.mkfifo(project.root / "pipe")
    (project.root / "loop").symlink_to("loop")
    with pytest.raises(InputError, match=message):
        project.gather(path)


@pytest.mark.parametrize(
    "path",
    [
        "../outside.txt",
        "../missing",
        "..",
        "../*.txt",
        "link",
        "up/outside.txt",
        "up/*",
        "~",
        "u*/*.txt",
        "*/../../*",
    ],
)
def test_nothing_outside_the_confines_is_read(project, path):
    project.write({"sub/a.md": "inside"})
    (project.root / "link").symlink_to("../outside.txt")
    (project.root / "up").symlink_to("..")
    with pytest.raises(InputError, match=r"is outside|leads outside|matches no file"):
        project.gather(path, confine_to=project.root)
    assert project.gather(".", confine_to=project.root)[0] == {"sub/a.md": "inside"}


def test_the_limit_is_on_the_total_and_does_not_count_binaries(project):
    project.write({"a.txt": "a" * 9000, "b.txt": "b" * 9000, "video.bin": b"\0", "note.md": "text"})
    for name, size in (("a.txt", 0.5), ("b.txt", 0.51), ("video.bin", 2)):
        os.truncate(project.root / name, int(size * EVIDENCE_BYTES))  # reading on would meet NULs
    with pytest.raises(InputError, match="over the limit of 50 MB"):
        project.gather("a.txt", "b.txt")
    assert project.gather("*.bin", "note.md") == ({"note.md": "text"}, {"video.bin": BINARY})


def test_pages_and_pdfs_take_the_second_method_and_then_e104(project, capfd):
    for readable in ("both", "second", "neither"):
        project.write({f"{readable}.PDF": make_pdf("Café one\fTwo", readable)})
        project.write({f"{readable}.html": make_html("Café <one>", readable)})
    project.write({"cut.pdf": make_pdf("One")[:40]})
    texts, left_out = project.gather(".")
    assert texts["both.PDF"] == texts["second.PDF"] == "Café one\n\nTwo"
    assert texts["both.html"] == texts["second.html"] == "A page\n\nCafé <one>\n"
    assert list(left_out) == ["cut.pdf", "neither.PDF", "neither.html"]
    assert {entry.code for entry in project.gathered.left_out} == {"E104"}
    assert project.gather("neither.PDF") == ({}, {"neither.PDF": "the PDF holds no words (it may be a scan)"})
    assert capfd.readouterr() == ("", "")


def test_html_in_a_repositorys_folder_is_code(project):
    project.commit({"web/form.html": "<p onclick='go()'>Send</p>"})
    assert project.gather("web")[0] == {"web/form.html": "<p onclick='go()'>Send</p>"}
    assert project.gather("web/form.html")[0] == {"web/form.html": "Send\n"}


def test_a_name_cannot_carry_control_characters(project):
    project.write({"a\x1b[2J\nb.txt": "text"})
    assert list(project.gather(".")[0]) == ["a b.txt"]


def test_importing_loads_no_heavy_library():
    code = (
        "import sys\nfrom allheard.core.evidence import gather, tools, web\n"
        "print(*{'aiohttp', 'mcp', 'anydoc', 'mammoth', 'pypdf', 'pypdfium2', 'pathspec'} & set(sys.modules))"
    )
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, check=True).stdout == b"\n"


def test_secrets_are_known_by_name_and_code_and_templates_are_not():
    secret = (
        "terraform.tfvars prod.auto.tfvars.json secrets.prod.yaml db-credentials.yml kubeconfig "
        "prod.kubeconfig .my.cnf .env.production .env.bak .env.sh id_rsa_work .docker/config.json"
        " kubeconfig.yaml .git/config client_secret_1.json service-account.json .ssh/config "
        "credentials.json.bak"
    )
    plain = (
        ".env.ts .env.example terraform.tfvars.example id_rsa_util.py id_rsa.pub secrets.py kubeconfig.go "
        ".aws/deploy.sh config.json secretary.yaml secret-scan.yml serviceaccount.yaml secrets.md"
    )
    assert [name for name in f"{secret} {plain}".split() if holds_keys(PurePath(name))] == secret.split()


@pytest.mark.parametrize(
    "path", [".git/config", ".git/HEAD", ".git", ".git/*", "a.log", "out", "out/a.txt", "alias"]
)
def test_an_mcp_client_gets_nothing_that_git_keeps_or_ignores(project, path):
    project.write({".git/config": "", ".git/HEAD": "token", ".gitignore": "*.log\nout/\n"})
    project.write({"a.log": "token", "out/a.txt": "token"})
    (project.root / "alias").symlink_to("a.log")
    with pytest.raises(InputError, match=r"ignored by git|version control data"):
        project.gather(path, confine_to=project.root)


def test_a_selection_narrows_folders_and_only_spares_what_is_named(project):
    project.write({name: name for name in ("src/a.py", "src/a.snap", "docs/b.md", "notes.md", "private.md")})
    selection = Selection(exclude=["*.snap", "./private.md"], only=["src"])
    texts, _ = project.gather(".", "notes.md", "private.md", selection=selection)
    assert sorted(texts) == ["notes.md", "src/a.py"]
