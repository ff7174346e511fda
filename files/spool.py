"""Keeps a sheet's blocks on disk as they are first read, so that a file is parsed once and cannot change meanwhile."""

import marshal
import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import IO

from files.sheets import Block, Sheet

_JOINT = "\0"


def spooled(sheet: Sheet, file: IO[bytes]) -> Sheet:
    """Many sheets may share one temporary `file`."""
    return replace(sheet, blocks=_Spool(sheet.blocks, file).blocks)


class _Spool:
    def __init__(self, source: Callable[[], Iterator[Block]], file: IO[bytes]) -> None:
        self._source = source
        self._file = file
        # Each block without its cells, and where those lie. None until the sheet has been read to its end.
        self._kept: list[tuple[Block, int, int]] | None = None

    def blocks(self) -> Iterator[Block]:
        if self._kept is not None:
            for block, start, size in self._kept:
                self._file.seek(start)
                rows, packed = marshal.loads(self._file.read(size))
                columns = [each.split(_JOINT) if isinstance(each, str) else each for each in packed]
                yield replace(block, rows=rows or block.rows, columns=columns)
            return
        kept = []
        for block in self._source():
            is_run = isinstance(block.rows, range)
            cells = ([] if is_run else list(block.rows), list(map(_packed, block.columns)))
            start = self._file.seek(0, os.SEEK_END)
            size = self._file.write(marshal.dumps(cells))
            kept.append((replace(block, rows=block.rows if is_run else (), columns=()), start, size))
            yield block
        self._kept = kept


def _packed(texts: Sequence[str]) -> str | list[str]:
    """One long string is written and read several times faster than many short ones."""
    joined = _JOINT.join(texts)
    return joined if joined.count(_JOINT) < len(texts) else list(texts)
