"""Reads a file as an upload is read: from a path that says nothing of its name."""

from files.formats import read_sheets


def sheets_of(folder, content, name="people.csv", header_rows=None):
    path = folder / "upload"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_sheets(path, name, header_rows or {})


def table(sheet):
    return [list(sheet.headers), *(list(row) for block in sheet.blocks() for row in zip(*block.columns, strict=True))]


def read(folder, content, name="people.csv", header_rows=None):
    [sheet] = sheets_of(folder, content, name, header_rows)
    return table(sheet)


def kinds(sheet):
    [block] = sheet.blocks()
    return dict(zip(sheet.headers, block.kinds, strict=True))


def row_numbers(sheet):
    return [number for block in sheet.blocks() for number in block.rows]
