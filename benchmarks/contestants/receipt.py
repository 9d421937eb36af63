"""Proof of what a contestant received, small enough that a thousand do not count towards its memory."""

from zlib import crc32


def receipt(decision, answers):
    return [decision, [[len(text), crc32(text.encode())] for text in answers]]
