"""A review of a small change, with a finding of each standing."""

import re

from tests.support.model_server import vote
from tests.support.virtual import World, settings_for

SEATS = ("coder", "reviewer", "tester", "security")
DIFF = """\
diff --git a/src/pay.py b/src/pay.py
--- a/src/pay.py
+++ b/src/pay.py
@@ -3,4 +3,8 @@
 def pay(order):
-    check_limit(order)
-    return charge(order)
+    for attempt in range(3):
+        try:
+            return charge(order)
+        except Timeout:
+            log.warning("retrying %s", order.card)
+    raise PaymentFailed(order)
 # the end
"""
TWICE = (
    "blocker] src/pay.py:5 - A retry after a time-out charges the customer twice.\n> return charge(order)\n"
    "A `Timeout` can come after the bank has taken the money. Pass an idempotency key."
)
AGAIN = "major] src/pay.py:6 - Retrying on a time-out can charge the customer twice.\nNo key is sent."
CARD = "major] src/pay.py:8 - The card number is written to the log.\nLog `order.id` instead."
LIMIT = (
    "major] src/pay.py - The spending limit is no longer checked.\n> -    check_limit(order)\nPut it back."
)
FALSE = "blocker] src/pay.py:9 - `PaymentFailed` is never imported.\nThe last line raises `NameError`."
NIT = "minor] docs/pay.md:3 - The docs do not mention retries."
CHECKED = {
    "twice": "blocker] - I traced it: nothing makes `charge` idempotent.",
    "imported": "wrong] - It is imported at the top of the file.",
}


def answer(position, *findings):
    return vote(position, "See my findings.", "\n\n".join(f"[FINDING: {each}" for each in findings))


def checking(opinions):
    """It gives each finding in a check the opinion whose word is in its title, and is unsure of the rest."""

    def reply(asked):
        findings = re.findall(r"(F\d+), said to be(.*?)(?=F\d+, said to be|\Z)", asked.prompt, re.DOTALL)
        unsure = "unsure] - I cannot tell."
        return "\n".join(
            f"[{name}: {next((said for word, said in opinions.items() if word in text), unsure)}"
            for name, text in findings
        )

    return reply


def contested_panel(opinions=CHECKED):
    world = World(settings_for(SEATS))
    world.script("coder", answer("OBJECTION", TWICE, CARD), checking(opinions))
    world.script("reviewer", answer("SUPPORT_WITH_CONDITIONS", AGAIN, NIT), checking(opinions))
    world.script("tester", answer("CONCERN", FALSE, LIMIT), checking(opinions))
    world.script("security", answer("SUPPORT_WITH_CONDITIONS", CARD), checking(opinions))
    return world
