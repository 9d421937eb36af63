"""The table of changed files, by every route that a diff can take."""

import os

import pytest

from allheard.core.errors import InputError
from allheard.core.evidence import exclusions as why
from allheard.core.evidence.documents import NothingToRead
from allheard.core.evidence.gather import read_submission, screen
from allheard.core.evidence.selection import Selection
from allheard.core.redact import Redactor

PNG = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\x01"
ELF = b"\x7fELF\x02\x01\x01" + b"\0" * 60
SELECTION = Selection(exclude=["vendor/"], client_exclude=["agent.py"])


def verdicts(gathered):
    return {entry.path: (entry.why, entry.unread) for entry in gathered.left_out}


def piped(project, text, **options):
    return screen(text, base=project.root, redactor=Redactor(), **options)


def reviewed(project, path):
    return read_submission(path, base=project.root, redactor=Redactor())


def test_every_route_gives_the_same_table(project):
    template = "".join(f"NAME_{number}=\n" for number in range(9))
    project.commit(
        {
            ".gitattributes": "gen/* linguist-generated\n",
            ".env.example": template,
            "old.pem": "hidden\n",
            "old.so": b"\0\1\2old",
        }
    )
    project.git("mv", ".env.example", "deploy.sh")
    project.git("rm", "-q", "old.pem", "old.so")
    read = ["deploy.sh", ".env.ts", "id_rsa_util.py", "text.png", "evil.lock"]
    hidden = ["vendor/a.py", "yarn.lock", "gen/a.py", "terraform.tfvars", "agent.py"]
    project.write({name: f"seen {name}\n" for name in read} | {name: f"hidden {name}\n" for name in hidden})
    project.write(
        {"deploy.sh": f"{template}seen deploy.sh\n", "logo.png": PNG, "tool": ELF, "run.sh": PNG + b"rm"}
    )
    (project.root / "out").symlink_to("../outside.txt")

    project.gather(diff="", selection=SELECTION)
    routes = [project.gathered]
    project.git("add", "--all")
    project.gather(diff="", selection=SELECTION, staged=True)
    routes.append(project.gathered)
    project.commit({})
    project.gather(diff="HEAD^!", selection=SELECTION)
    routes.append(project.gathered)
    for command in (["diff", "HEAD^!"], ["show", "--color"], ["format-patch", "-1", "--stdout"]):
        routes.append(piped(project, project.git(*command), selection=SELECTION))
    project.write({"saved.diff": project.git("diff", "HEAD^!").replace("\n", "\r\n").encode("utf-16")})
    routes.append(read_submission("saved.diff", base=project.root, redactor=Redactor(), selection=SELECTION))
    project.gather("saved.diff", selection=SELECTION)

    for gathered in (*routes, project.gathered):
        text = gathered.documents[0].text
        assert "hidden" not in text and all(f"+seen {name}\n" in text for name in read)
        assert verdicts(gathered) == {
            "vendor/a.py": (why.EXCLUDED, False),
            "logo.png": (why.MEDIA, False),
            "old.pem": (why.DELETED_KEYS, False),
            "old.so": (why.DELETED_BINARY, False),
            "yarn.lock": (why.LOCK, False),
            "gen/a.py": (why.GENERATED, False),
            "terraform.tfvars": (why.KEYS, True),
            "tool": (why.BINARY, True),
            "run.sh": (why.BINARY, True),
            "out": (why.LEADS_OUTSIDE, True),
            "agent.py": (why.EXCLUDED_BY_CLIENT, True),
        }


@pytest.mark.parametrize("revision", ["", "HEAD^!"])
def test_text_in_any_usual_encoding_is_read_and_binaries_are_known_by_content(project, revision):
    lines = "".join(f"echo {number}\n" for number in range(30))
    encodings = ("utf-16", "utf-16-le", "utf-32", "cp1252", "utf-8-sig")
    project.commit({f"{name}.sh": lines.encode(name) for name in encodings} | {"nul.sh": lines})
    project.write({f"{name}.sh": f"{lines}rm café\n".encode(name) for name in encodings})
    project.write({"nul.sh": f"{lines}# a\0b\nrm nul\n", "new.ps1": "rm wide\n".encode("utf-16")})
    project.write({"sjis.py": "# 注文を削除します。\n".encode("cp932"), "picture": PNG, "program.png": ELF})
    project.write({"a.pdf": "%PDF-1.4\nall text\n", "meta.sh": "# <meta charset=iso-2022-kr>\nrm meta\n"})
    if revision:
        project.commit({})
    (text,) = project.gather(diff=revision)[0].values()
    assert text.count("\n+rm café\n") == len(encodings) and "echo 0" not in text and "\0" not in text
    assert all(f"\n+{line}\n" in text for line in ("rm nul", "rm wide", "rm meta", "# 注文を削除します。"))
    assert verdicts(project.gathered) == {
        "picture": (why.MEDIA, False),
        **dict.fromkeys(["program.png", "a.pdf"], (why.BINARY, True)),
    }


def test_a_change_cannot_mark_itself_as_generated_and_a_lock_alone_is_sent(project):
    project.commit({"uv.lock": "one\n"})
    project.write({"uv.lock": "two\n", "logo.png": PNG})
    assert "+two" in project.gather(diff="")[0]["uncommitted changes"]
    assert list(verdicts(project.gathered)) == ["logo.png"]
    with pytest.raises(NothingToRead) as refusal:
        project.gather(diff="", selection=Selection(client_only=["*.py"]))
    assert [entry.path for entry in refusal.value.left_out] == ["uv.lock", "logo.png"]
    project.commit({".gitattributes": "*.py linguist-generated\n", "a.py": "rm\n"})
    assert "+rm" in project.gather(diff="HEAD^!")[0]["diff HEAD^!"]
    assert "+rm" in piped(project, project.git("show")).documents[0].text


def test_no_text_hides_behind_a_lock_file(project):
    lock = "diff --git a/uv.lock b/uv.lock\n--- a/uv.lock\n+++ b/uv.lock\n@@ -0,0 +1 @@\n"
    code = "--- a/a.py\n+++ b/a.py\n@@ -0,0 +1,2 @@\n+one"
    project.write({"a.diff": f"{code}\r{lock.replace(chr(10), chr(13))[:-1]}\n+the rest\n"})
    project.write({"b.diff": f"{code}\n+two\n{lock}the rest\n"})
    for name in ("a.diff", "b.diff"):
        assert "the rest" in reviewed(project, name).documents[0].text


def test_the_plain_text_of_a_filtered_file_stays_here(project):
    project.commit({".gitattributes": "*.conf filter=git-crypt diff=git-crypt\n*.png filter=lfs\n"})
    project.git("config", "filter.git-crypt.clean", "git hash-object --stdin")
    project.git("config", "diff.git-crypt.textconv", "echo hidden")
    project.commit({"touched.conf": "hidden\n", "changed.conf": "hidden\n"})
    assert "hidden" not in project.gather(diff="HEAD^!")[0]["diff HEAD^!"]
    os.utime(project.root / "touched.conf", (1, 1))
    project.write({"changed.conf": "hidden too\n", "new.conf": "hidden\n", "a.py": "code\n", "a.png": PNG})
    texts, _ = project.gather(".", diff="")
    assert "hidden" not in str(texts)
    unread = [entry.path for entry in project.gathered.left_out if entry.unread]
    assert unread == ["changed.conf", "touched.conf", "new.conf"]
    with pytest.raises(NothingToRead, match="git filter"):
        piped(project, project.git("diff"))


def test_what_a_large_file_pointer_stands_for_is_unread(project):
    pointer = "version https://git-lfs.github.com/spec/v1\noid sha256:{}\nsize 9\n"
    project.commit({"a.png": pointer.format(1), "model.pkl": pointer.format(2), "a.py": "code\n"})
    project.gather(diff="HEAD^!")
    assert verdicts(project.gathered) == {"a.png": (why.MEDIA, False), "model.pkl": (why.BINARY, True)}


def test_a_submodule_is_unread_whether_it_is_moved_or_edited(project, tmp_path):
    inner = type(project)(project.root / "lib")
    inner.commit({"a.txt": "one\n", ".gitattributes": "* filter=x\n"})
    project.commit({"a.py": "code\n"})
    project.write({"a.py": "more\n"})
    assert project.gather(diff="")[1] == {}
    inner.git("config", "filter.x.clean", f"touch {tmp_path / 'ran'}")
    inner.write({"a.txt": "two\n"})
    for revision in ("", "HEAD^!"):
        project.gather(diff=revision)
        assert verdicts(project.gathered) == {"lib": (why.SUBMODULE, True)}
    assert not (tmp_path / "ran").exists()


def test_no_piece_of_a_key_heads_a_hunk(project):
    key = (
        f"-----BEGIN PRIVATE KEY-----\n{'MIIEvQ9x' * 8}\nTail9xQ=\n-----END PRIVATE KEY-----\n" + " a\n" * 20
    )
    project.commit({"a.txt": f"{key} one\n"})
    project.write({"a.txt": f"{key} two\n"})
    assert "Tail9xQ" in project.git("diff")
    assert "9x" not in project.gather(diff="")[0]["uncommitted changes"]
    assert "9x" not in piped(project, project.git("diff")).documents[0].text


def test_a_diff_within_other_text_loses_its_secrets_and_keeps_the_rest(project):
    text = "Why?\n--- a/.env\n+++ b/.env\n@@ -1 +1 @@\n-A=hidden\n+A=hidden too\nThanks.\n"
    project.write({"notes.md": text})
    assert project.gather(".") == ({"notes.md": "Why?\nThanks.\n"}, {".env": why.KEYS})
    assert piped(project, text).documents[0].text == "Why?\nThanks.\n"


def test_a_file_under_review_takes_the_same_checks(project):
    project.write({".env": "A=1", "page.html": "<p onclick=pay()>Pay</p>", "empty.md": "\n", "tool": ELF})
    (project.root / "notes.md").symlink_to(".env")
    assert reviewed(project, "page.html").documents[0].text == "<p onclick=pay()>Pay</p>"
    refused = {
        "notes.md": "never sent",
        "empty.md": "is empty",
        "tool": "not read",
        ".": "folder",
        "no": "No such",
    }
    for name, message in refused.items():
        with pytest.raises(InputError, match=message):
            reviewed(project, name)
