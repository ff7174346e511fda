"""Requests a second, and the server's CPU for each, under wrk."""

import re
import subprocess
import tempfile
from collections.abc import Mapping, Sequence

from benchmarks.servers import Server

CONNECTIONS, SECONDS = 8, 3

# A path, and the body if it is posted.
Request = tuple[str, str | None]

_SCRIPT = """
local given, made, at = {%s}, {}, 0
function init()
  for n, each in ipairs(given) do made[n] = wrk.format(each[2] and "POST" or "GET", each[1], nil, each[2]) end
end
function request()
  at = at %% #made + 1
  return made[at]
end
"""


def under_load(server: Server, requests: Sequence[Request], headers: Mapping[str, str]) -> tuple[float, float]:
    """Requests a second, and milliseconds of CPU for each. It sends them in rotation."""
    given = ("{" + ", ".join(f"[==[{part}]==]" for part in request if part) + "}" for request in requests)
    with tempfile.NamedTemporaryFile("w", suffix=".lua") as script:
        script.write(_SCRIPT % ", ".join(given))
        script.flush()
        line = ["wrk", "-t1", f"-c{CONNECTIONS}", "-s", script.name, server.address]
        line += [f"--header={name}: {value}" for name, value in headers.items()]
        # So that every worker has met the request.
        subprocess.run([*line, "-d1"], capture_output=True, check=True)
        before = server.cpu_seconds()
        said = subprocess.run([*line, f"-d{SECONDS}"], capture_output=True, text=True, check=True).stdout
    assert not re.search("Non-2xx|Socket errors", said), said
    count = int(re.search(r"(\d+) requests in", said)[1])
    return float(re.search(r"Requests/sec:\s*([\d.]+)", said)[1]), (server.cpu_seconds() - before) * 1000 / count
