"""One scripted review on a clock that stands still, for tests and the guide's pictures."""

import re
from contextlib import asynccontextmanager
from random import Random

from allheard.core import Brief, connect
from allheard.core.engine.run.clock import Clock
from tests.support.model_server import Hold, vote
from tests.support.panels import until
from tests.support.showcase import START

SEATS = {
    "coder": "codex/default",
    "reviewer": "claude/sonnet",
    "tester": "ollama/qwen3",
    "security": "gemini/pro",
}
DIFF = '''\
diff --git a/shop/pay.py b/shop/pay.py
--- a/shop/pay.py
+++ b/shop/pay.py
@@ -8,14 +8,21 @@ from shop.gateway import Timeout, charge
 log = logging.getLogger(__name__)
 ATTEMPTS = 3


 def pay(order: Order) -> Receipt:
     """Charge the card, and keep the receipt."""
     if order.total <= 0:
         raise ValueError("There is nothing to pay.")
-    receipt = charge(order.card, order.total)
+    for attempt in range(ATTEMPTS):
+        try:
+            receipt = charge(order.card, order.total)
+            break
+        except Timeout:
+            log.warning("Retrying %s with card %s", order.id, order.card)
+            time.sleep(2**attempt)
+    else:
+        raise PaymentFailed(order.id)
     order.receipts.append(receipt)
     return receipt


-# TODO: retry
diff --git a/tests/test_pay.py b/tests/test_pay.py
new file mode 100644
--- /dev/null
+++ b/tests/test_pay.py
@@ -0,0 +1,4 @@
+def test_a_time_out_is_retried(gateway, order):
+    gateway.fail_once(Timeout)
+    assert pay(order).total == order.total
+    assert gateway.calls == 2
'''
TWICE = """[FINDING: blocker] shop/pay.py:18 - The retry can charge the customer twice.
> receipt = charge(order.card, order.total)
A time-out does not mean that the charge failed: the gateway may have taken the money and lost the reply. \
Pass `idempotency_key=order.id`, so that a repeat returns the first receipt."""
CARD = """[FINDING: blocker] shop/pay.py:21 - Card numbers are written to the log.
`order.card` is formatted whole, so anyone who reads the log can use it. Log the last four digits."""
UNBOUND = """[FINDING: blocker] shop/pay.py:25 - `receipt` is unbound after three failures.
If every attempt times out, nothing was assigned."""
SLEEPS = """[FINDING: minor] tests/test_pay.py:2 - The test sleeps for a real second.
Patch `time.sleep`."""
_OPINIONS = {
    "Card numbers": "unsure] - It depends on how `Card` prints itself, which is not in the change.",
    "unbound": "wrong] - The loop's `else` raises first.",
}
_ON_TWICE = {
    "reviewer": "`charge` takes no key, so the gateway cannot tell a repeat from a new payment.",
    "tester": "A gateway that charges and then times out would bill three times.",
    "security": "I looked for a guard against repeats around this call, and there is none.",
}
_VOTES = {
    "coder": vote("OBJECTION", "It can charge twice.", TWICE),
    "reviewer": vote("CONCERN", "It may crash.", UNBOUND),
    "tester": vote(text=SLEEPS),
    "security": vote("OBJECTION", "It leaks cards.", CARD),
}


def check(call):
    asked = re.findall(r"(F\d+), said to be(.*\n?.*)", call.prompt)
    seat = next(name for name, model in SEATS.items() if model.endswith(f"/{call.model}"))
    own = _OPINIONS | {"twice": f"blocker] - {_ON_TWICE.get(seat)}"}
    opinions = (f"[{name}: {said}" for name, about in asked for words, said in own.items() if words in about)
    return "\n".join(opinions) or vote()


class ShowcaseReview:
    def __init__(self, home, server):
        providers = "".join(server.toml(model.partition("/")[0], billing="free") for model in SEATS.values())
        experts = "".join(f'[experts.{name}]\nmodel = "{model}"\n' for name, model in SEATS.items())
        (home / "config.toml").write_text(providers + experts)
        self.votes = {name: Hold(_VOTES[name]) for name in SEATS}
        for name, model in SEATS.items():
            server.script(model.partition("/")[2], self.votes[name], check)

    async def hear(self, name):
        self.votes[name].release()
        await until(self.engine, self.id, lambda each: each.rounds and each.task(f"1.{name}").closed)

    async def to_the_end(self):
        """The voters answer in the order of their seats, so that each finding always has the same id."""
        for name in SEATS:
            await self.hear(name)
        return await self.engine.wait(self.id)


@asynccontextmanager
async def showcase_review(home, server):
    staged = ShowcaseReview(home, server)
    async with connect(home, clock=Clock(lambda: START, lambda: START), random=Random(1)) as staged.engine:
        staged.id = await staged.engine.start(Brief(DIFF, "review", title="Retry a payment that timed out"))
        yield staged
