"""A proxy on loopback that drops a stream of events when it is idle, or when a test says so."""

import select
import socket
import threading
from contextlib import contextmanager, suppress
from socketserver import BaseRequestHandler, ThreadingTCPServer
from urllib.parse import urlsplit

_LOOK_EVERY = 0.02


@contextmanager
def proxy_to(address, idle_seconds=60):
    """Setting its `cut` drops the stream that is open."""

    class Relay(BaseRequestHandler):
        def handle(self):
            with suppress(OSError), socket.create_connection(("127.0.0.1", urlsplit(address).port)) as behind:
                other, is_stream, idle = {self.request: behind, behind: self.request}, False, 0
                while not (is_stream and (idle >= idle_seconds or server.cut.is_set())):
                    ready = select.select(list(other), [], [], _LOOK_EVERY)[0]
                    idle = 0 if ready else idle + _LOOK_EVERY
                    for source in ready:
                        if not (data := source.recv(65536)):
                            return
                        if data.startswith(b"HTTP/"):
                            is_stream = b"Content-Type: text/event-stream" in data
                        other[source].sendall(data)
                server.cut.clear()

    with ThreadingTCPServer(("127.0.0.1", 0), Relay) as server:
        server.daemon_threads, server.cut = True, threading.Event()
        server.url = f"http://127.0.0.1:{server.server_address[1]}"
        threading.Thread(target=server.serve_forever, args=(_LOOK_EVERY,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
