"""A scripted language model: a server on loopback that both providers can talk to. It enforces Mistral's rules."""

import json
import re
import threading
from collections import deque
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count, pairwise

KEY = "scripted-key"

_call_numbers = count()


@dataclass
class Reply:
    """Each step is a delta to send, bytes to send as they are, or a wait. With no `finish`, the stream just ends."""

    steps: list = field(default_factory=list)
    finish: str | None = "stop"
    status: int = 200
    headers: dict = field(default_factory=dict)
    # Of a refusal.
    body: str = '{"message": "the server\'s own words"}'
    input_tokens: int | None = 100


def say(*chunks):
    return Reply([{"content": chunk} if isinstance(chunk, str | list) else chunk for chunk in chunks])


def call(name, arguments):
    return calls((name, arguments))


def calls(*named_arguments):
    """Arguments given as a string are sent as they are."""
    made = [
        {
            "id": f"c{next(_call_numbers):08}",
            "index": 0,
            "function": {"name": name, "arguments": arguments if isinstance(arguments, str) else json.dumps(arguments)},
        }
        for name, arguments in named_arguments
    ]
    return Reply([{"tool_calls": [each]} for each in made], finish="tool_calls")


def refuse(status, body=Reply.body, **headers):
    return Reply(status=status, body=body, headers={name.replace("_", "-"): value for name, value in headers.items()})


def raw(*events):
    """Events that are not deltas."""
    return Reply([f"data: {json.dumps(each)}\n\n".encode() for each in events], finish=None)


class HangUp:
    """A step, or a whole reply, that waits for the client to close the connection."""

    def __init__(self):
        self.waiting, self.seen = threading.Event(), threading.Event()

    def wait(self, connection):
        self.waiting.set()
        connection.settimeout(30)
        with suppress(ConnectionError):
            connection.recv(1)
        self.seen.set()


class ScriptedModel(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.authorization = f"Bearer {KEY}"
        self.requests = []
        self.headers = []
        self.broken_rules = []
        self.replies = deque()

    def will(self, *replies):
        """Queues replies. One may be a function of the request's body."""
        self.replies.extend(replies)

    def offered(self):
        """The tools of the latest request, by name."""
        return {each["function"]["name"]: each["function"] for each in self.requests[-1].get("tools", ())}

    def results(self):
        """The tool results in the latest request."""
        return [json.loads(each["content"]) for each in self.requests[-1]["messages"] if each["role"] == "tool"]


@contextmanager
def scripted_model():
    with ScriptedModel() as server:
        threading.Thread(target=server.serve_forever, kwargs={"poll_interval": 0.01}, daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
    assert server.broken_rules == []


def _broken_rules(body):
    tools, messages = body.get("tools") or [], body["messages"]
    if len(tools) > 128:
        yield "more than 128 tools"
    if not all(re.fullmatch(r"[a-zA-Z0-9_-]{1,64}", tool["function"]["name"]) for tool in tools):
        yield "a tool's name is not allowed"
    if messages[-1]["role"] not in ("user", "tool"):
        yield "the last message is not the user's or a tool's"
    if ("tool", "user") in pairwise(message["role"] for message in messages):
        yield "a user message follows a tool message"
    waiting = set()
    for message in messages:
        if message["role"] == "tool":
            if message["tool_call_id"] not in waiting:
                yield "a result has no call"
            waiting.discard(message["tool_call_id"])
            continue
        if waiting:
            yield "a call has no result"
        made = message.get("tool_calls") or []
        waiting = {each["id"] for each in made}
        if not all(re.fullmatch(r"[a-zA-Z0-9]{9}", each["id"]) for each in made):
            yield "a call id is not nine letters or digits"
        if not all(re.fullmatch(r"[a-zA-Z0-9_-]{1,64}", each["function"]["name"]) for each in made):
            yield "a call's name is not allowed"
        if message["role"] == "assistant" and not (made or message.get("content")):
            yield "an assistant message is empty"
    if waiting:
        yield "a call has no result"


class _Handler(BaseHTTPRequestHandler):
    disable_nagle_algorithm = True

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(body)
        self.server.headers.append(self.headers)
        broken = list(_broken_rules(body)) + ["nothing is scripted"] * (not self.server.replies)
        self.server.broken_rules += broken
        if self.path != "/v1/chat/completions" or self.headers["Authorization"] != self.server.authorization:
            reply = refuse(401)
        else:
            reply = refuse(400) if broken else self.server.replies.popleft()
        with suppress(ConnectionError):
            self._send(reply(body) if callable(reply) else reply)

    def _send(self, reply):
        if isinstance(reply, HangUp):
            reply.wait(self.connection)
            return
        self.send_response_only(reply.status)
        kind = "text/event-stream" if reply.status == 200 else "application/json"
        for name, value in {"Content-Type": kind, **reply.headers}.items():
            self.send_header(name, value)
        self.end_headers()
        if reply.status != 200:
            self.wfile.write(reply.body.encode())
            return
        for step in reply.steps:
            if isinstance(step, threading.Event):
                step.wait(30)
            elif isinstance(step, HangUp):
                step.wait(self.connection)
            elif isinstance(step, bytes):
                self.wfile.write(step)
            else:
                self._chunk(step, None)
        if reply.finish:
            used = reply.input_tokens
            usage = used and {"prompt_tokens": used, "completion_tokens": 10, "total_tokens": used + 10}
            self._chunk({}, reply.finish, usage=usage)
            self.wfile.write(b"data: [DONE]\n\n")

    def _chunk(self, delta, finish_reason, **extra):
        choices = [{"index": 0, "delta": delta, "finish_reason": finish_reason}]
        chunk = {"id": "reply", "object": "chat.completion.chunk", "model": "scripted", "choices": choices, **extra}
        self.wfile.write(f"data: {json.dumps(chunk)}\n\n".encode())

    def log_message(self, *arguments):
        pass
