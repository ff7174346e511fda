"""A model server that answers at once: with a call of the tool that it is started with, then with 100 chunks."""

import json
import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

CHUNKS = 100


def stream(deltas: list[dict], finish: str) -> list[bytes]:
    def event(delta: dict, reason: str | None = None, **more: object) -> str:
        choices = [{"index": 0, "delta": delta, "finish_reason": reason}]
        head = {"id": "reply", "object": "chat.completion.chunk", "created": 1, "model": "instant"}
        return json.dumps(head | {"choices": choices} | more)

    usage = {"prompt_tokens": 100, "completion_tokens": 100, "total_tokens": 200}
    events = [event({"role": "assistant"} | deltas[0]), *map(event, deltas[1:]), event({}, finish, usage=usage)]
    frames = [f"data: {each}\n\n".encode() for each in (*events, "[DONE]")]
    return [b"%x\r\n%s\r\n" % (len(frame), frame) for frame in (*frames, b"")]


def serve(tool: str) -> None:
    function = {"name": tool, "arguments": '{"filters": {"status": "open"}}'}
    made = [{"index": 0, "id": "call00001", "type": "function", "function": function}]
    call = stream([{"tool_calls": made}], "tool_calls")
    answer = stream([{"content": f"word{number} "} for number in range(CHUNKS)], "stop")

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True

        def do_POST(self) -> None:
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            assert tool in (each["function"]["name"] for each in body["tools"])
            self.send_response_only(200)
            self.send_header("Content-Type", "text/event-stream")
            self.send_header("Transfer-Encoding", "chunked")
            self.end_headers()
            self.wfile.write(b"".join(answer if body["messages"][-1]["role"] == "tool" else call))

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        # A client may hang up without reading to the end.
        server.handle_error = lambda *_: None
        print(f"http://127.0.0.1:{server.server_port}", flush=True)
        server.serve_forever()


if __name__ == "__main__":
    serve(sys.argv[1])
