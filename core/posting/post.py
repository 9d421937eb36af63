"""What posting a review would change on its pull request, and changing it.

Every run starts from what GitHub holds, so it repeats nothing, and one that failed can be run again.
"""

import asyncio
from dataclasses import dataclass, field
from typing import NamedTuple

from allheard.core.changes.material import files_of
from allheard.core.discussion.state import Discussion
from allheard.core.errors import Refused
from allheard.core.findings.finding import Finding
from allheard.core.posting import comments
from allheard.core.posting.anchors import anchor
from allheard.core.posting.github import (
    ChangedFile,
    Commit,
    GitHub,
    GitHubError,
    PostedComment,
    PullRequest,
    find_pull,
)
from allheard.core.result import findings as words
from allheard.core.result.result import Result
from allheard.core.text import count, one_line

_MOST_COMMENTS = 30
"""GitHub takes more than this in one review for abuse. The rest go into the summary."""


class NewComment(NamedTuple):
    finding: Finding
    fields: dict[str, object]


class CommentEdit(NamedTuple):
    comment: int
    body: str
    about: str


@dataclass
class Posting:
    result: Result
    github: GitHub
    pull: PullRequest
    commit: str
    earlier_summary: PostedComment | None
    on_lines: set[str] = field(default_factory=set)
    """The findings with these ids have a line comment already."""
    new: list[NewComment] = field(default_factory=list)
    edits: list[CommentEdit] = field(default_factory=list)
    unanchored: list[Finding] = field(default_factory=list)
    refusal: str = ""
    """It says why GitHub did not take the line comments, if it did not."""

    @property
    def summary(self) -> str:
        on_lines = self.on_lines | {each.finding.id for each in self.new}
        return comments.summary(self.result, on_lines, self.pull.head.sha)

    @property
    def changes_summary(self) -> bool:
        return not self.earlier_summary or not _same(self.earlier_summary.body, self.summary)

    @property
    def steps(self) -> list[str]:
        """Each change takes one line. There are none where the pull request has it all."""
        lines = [f"Comment on {_named(each.finding)}" for each in self.new]
        lines += [each.about for each in self.edits]
        if self.changes_summary:
            lines.append(f"{'Edit the' if self.earlier_summary else 'Add a'} summary: {self.result.headline}")
            lines += [f"Only in the summary: {_named(each)}" for each in self.unanchored]
        return lines

    async def carry_out(self) -> list[str]:
        """It returns the steps as they were taken. The summary goes last, since it rests on the others."""
        github, number = self.github, self.pull.number
        if self.new:
            body = f"allheard has {count(len(self.new), 'new finding')}. Its summary comment has the verdict."
            review = {"commit_id": self.commit, "body": body, "comments": [each.fields for each in self.new]}
            try:
                # An author may not request changes of their own pull request, so the exit code gates.
                await github.send("POST", f"pulls/{number}/reviews", event="COMMENT", **review)
            except GitHubError as error:
                if error.status != 422:
                    raise
                self.unanchored += [each.finding for each in self.new]
                self.new = []
                self.refusal = f"The comments went into the summary instead. {error.said}"
        for edit in self.edits:
            await github.send("PATCH", f"pulls/comments/{edit.comment}", body=edit.body)
        if self.earlier_summary is None:
            await github.send("POST", f"issues/{number}/comments", body=self.summary)
        elif self.changes_summary:
            await github.send("PATCH", f"issues/comments/{self.earlier_summary.id}", body=self.summary)
        return self.steps


async def plan_posting(discussion: Discussion, pull_request: str | None = None) -> Posting:
    """It only reads. `pull_request` is a number or an address, else the reviewed branch's is taken."""
    name, change = discussion.id, discussion.setup.change
    result = Result(discussion)
    if not (offer := result.offer("post")).allowed:
        raise Refused(offer.words)
    github, pull = await find_pull(pull_request, change)
    login, files, on_lines, on_top = await asyncio.gather(
        github.login(),
        github.all(f"pulls/{pull.number}/files", ChangedFile),
        github.all(f"pulls/{pull.number}/comments", PostedComment),
        github.all(f"issues/{pull.number}/comments", PostedComment),
    )
    patches = {file.filename: file.patch for file in files}
    if (
        reviewed := {file.path for file in files_of(discussion.question) if file.path}
    ) and reviewed.isdisjoint(patches):
        raise Refused(
            f"#{pull.number} changes none of the files that {name} reviewed. Name the right one with --pr."
        )

    def ours(posted: list[PostedComment]) -> list[PostedComment]:
        """Anyone can copy a marker, so only our own login's count."""
        return [each for each in posted if each.user and each.user.login.casefold() == login.casefold()]

    summary = next((each for each in ours(on_top) if comments.summarised(each)), None)
    if (
        summary
        and (shown := comments.summarised(summary))
        and shown[0] != name
        and shown[1] > discussion.started
    ):
        raise Refused(
            f"#{pull.number} shows {shown[0]}, a later review than {name}. Post that, or review again."
        )
    commit = pull.head.sha
    if change and change.head and change.head != commit:
        # A merge that CI made, or a commit that was never pushed, cannot carry comments.
        pushed = await github.all(f"pulls/{pull.number}/commits", Commit)
        commit = change.head if Commit(change.head) in pushed else commit
    posting = Posting(result, github, pull, commit, summary)
    _plan_comments(posting, [*filter(None, map(comments.thread_of, ours(on_lines)))], patches)
    return posting


def _plan_comments(posting: Posting, threads: list[comments.Thread], patches: dict[str, str]) -> None:
    result, change = posting.result, posting.result.discussion.setup.change
    earlier = comments.threads_by_finding(result, threads)
    renumbered = not change or change.head != posting.commit
    room = _MOST_COMMENTS - sum(each.id in earlier for each in result.findings if _earns_a_comment(each))
    for finding in result.findings:
        if thread := earlier.get(finding.id):
            posting.on_lines.add(finding.id)
            if not _same(body := comments.line_comment(result, finding, thread), thread.comment.body):
                verb = "Update" if words.is_open(finding) else f"Mark as {words.group_of(finding)}"
                posting.edits.append(CommentEdit(thread.comment.id, body, f"{verb} {_named(finding)}"))
        elif _earns_a_comment(finding):
            code = words.code_of(result.discussion, finding.best, 0) if len(posting.new) < room else []
            if code and (
                fields := anchor(
                    finding.best, code, patches.get(finding.best.path, ""), renumbered=renumbered
                )
            ):
                posting.new.append(
                    NewComment(finding, fields | {"body": comments.line_comment(result, finding)})
                )
            else:
                posting.unanchored.append(finding)
    # Silence says nothing where a voter was not heard or a file was not read.
    if not result.verdict.missing and not result.verdict.unread and result.discussion.state == "finished":
        for thread in threads:
            if thread not in earlier.values() and thread.is_open:
                about = f"Mark as not raised again {thread.discussion}.{thread.finding} {thread.comment.path}"
                posting.edits.append(
                    CommentEdit(thread.comment.id, comments.not_raised_again(result, thread), about)
                )


def _earns_a_comment(finding: Finding) -> bool:
    return words.group_of(finding) in ("blocks", "unsettled", "agreed")


def _named(finding: Finding) -> str:
    return one_line(f"{finding.id} {words.place_of(finding)}".strip() + f": {finding.best.title}", 160)


def _same(one: str, other: str) -> bool:
    """GitHub trims a body, and its web editor changes the line ends."""
    return one.split() == other.split()
