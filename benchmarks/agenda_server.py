"""A loopback model server for many discussions. It prints its port, and its counts once its input closes.

Voters oppose the first two versions of a proposal, so that every discussion takes three rounds.
"""

import asyncio
import json
import re
import sys
from collections import Counter
from contextlib import suppress
from random import Random

from aiohttp import web

ANSWER_BYTES, CHUNKS, BLOCKS = 2048, 100, 4
FILLER = "The queue keeps its jobs while a worker restarts, and each step can be undone. "


def stream_of(opening, closing):
    """In a few network blocks."""
    text = (opening + FILLER * 30)[: ANSWER_BYTES - len(closing)] + closing
    size = -(-len(text) // CHUNKS)
    choices = [{"delta": {"content": text[start : start + size]}} for start in range(0, len(text), size)]
    choices.append({"delta": {}, "finish_reason": "stop"})
    events = [f"data: {json.dumps({'choices': [choice]})}\n\n" for choice in choices] + ["data: [DONE]\n\n"]
    size = -(-len(events) // BLOCKS)
    return ["".join(events[start : start + size]).encode() for start in range(0, len(events), size)]


async def serve(failing):
    random, counts = Random(1), Counter()
    proposals = [stream_of(f"Plan-v{version}. ", "\n\n[POSITION: PROPOSAL]") for version in (1, 2, 3)]
    concern, support = (
        stream_of("", f"\n\n[POSITION: {each}] - the way back") for each in ("CONCERN", "SUPPORT")
    )

    async def handle(request):
        if request.method != "POST":
            return web.json_response({"data": []})
        body = await request.read()
        version = int(max(re.findall(rb"Plan-v(\d)", body), default=0))
        blocks = proposals[version] if b'"architect"' in body else support if version == 3 else concern
        outcome = random.choice(("error", "cut")) if random.random() < failing else "whole"
        counts[outcome] += 1
        if outcome == "error":
            return web.json_response({"error": {"message": "The server had an error."}}, status=500)
        response = web.StreamResponse(headers={"content-type": "text/event-stream"})
        with suppress(ConnectionError):  # A retry is called off when the next round no longer needs it.
            await response.prepare(request)
            for block in blocks if outcome == "whole" else blocks[:1]:
                await response.write(block)
                await asyncio.sleep(0)
        return response

    listening = await asyncio.get_running_loop().create_server(
        web.Server(handle), "127.0.0.1", 0, backlog=1024
    )
    print(listening.sockets[0].getsockname()[1], flush=True)
    await asyncio.to_thread(sys.stdin.read)
    print(json.dumps(counts), flush=True)


if __name__ == "__main__":
    asyncio.run(serve(float(sys.argv[1])))
