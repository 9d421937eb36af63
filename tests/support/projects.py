"""A folder with a git repository in it."""

import subprocess

from allheard.core.evidence.gather import gather
from allheard.core.redact import Redactor


class Project:
    def __init__(self, root):
        self.root = root
        root.mkdir()

    def write(self, files):
        for name, content in files.items():
            path = self.root / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content.encode() if isinstance(content, str) else content)

    def git(self, *arguments):
        identity = ["-c", "user.name=test", "-c", "user.email=test@example.com"]
        done = subprocess.run(["git", *identity, *arguments], cwd=self.root, check=True, capture_output=True)
        return done.stdout.decode()

    def commit(self, files):
        if not (self.root / ".git").exists():
            self.git("init", "-q", "-b", "main", "--template=")
        self.write(files)
        self.git("add", "--all", "--force")
        self.git("commit", "-q", "--allow-empty", "-m", "Change")

    def gather(self, *paths, diff=None, base="", keys=(), **options):
        """The texts and the reasons for leaving out, by name."""
        self.gathered = gather(paths, diff, base=self.root / base, redactor=Redactor(keys), **options)
        return (
            {document.name: document.text for document in self.gathered.documents},
            {entry.path: entry.why for entry in self.gathered.left_out},
        )
