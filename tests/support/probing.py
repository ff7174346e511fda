"""A scripted model's replies to the test on the Model page."""

import re
from dataclasses import replace

from tests.support.model import call, say

LONG_ENOUGH = replace(say("Two codes."), input_tokens=32_000)
ANSWER = say("It is in Lisbon.")


def finds_parcel(request):
    return call("find_parcel", {"code": _codes(request)[0]})


def repeats_codes(request):
    return replace(say(" and ".join(_codes(request))), input_tokens=None)


def _codes(request):
    return re.findall(r"PX\d+", request["messages"][-1]["content"])
