"""A request's body is read whole or refused. Werkzeug alone would pass on the first part of one as all of it."""

from typing import IO, cast

from flask import Request
from werkzeug.exceptions import RequestEntityTooLarge
from werkzeug.utils import cached_property
from werkzeug.wsgi import LimitedStream, get_input_stream


class _Chunks(LimitedStream):
    def readall(self) -> bytes:
        content = super().readall()
        if self.is_exhausted and self._stream.read(1):
            raise RequestEntityTooLarge
        return content


class WholeRequest(Request):
    @cached_property
    def stream(self) -> IO[bytes]:
        usual = get_input_stream(self.environ, max_content_length=self.max_content_length)
        if not isinstance(usual, LimitedStream):
            return usual
        if self.content_length is None:
            return cast(IO[bytes], _Chunks(self.input_stream, usual.limit, is_max=True))
        # Raises if the connection ends before that length has come.
        return cast(IO[bytes], LimitedStream(self.input_stream, self.content_length))
