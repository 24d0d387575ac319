"""The catalog's records as they lie in MinIO (storage/journal.hpp), read without Henge's help."""

import io
import itertools
from dataclasses import dataclass

FORMAT = 1


@dataclass
class Entry:
    position: int
    writer: int
    stored: bytes

    def mentions(self, text):
        return text.encode() in self.stored


def read_varint(stream):
    number = 0
    for shift in itertools.count(0, 7):
        (byte,) = stream.read(1)
        number |= (byte & 127) << shift
        if byte < 128:
            break
    return number


def read_entry(minio, location, position):
    key = f"{location}/journal/{position:020}.record"
    stored = minio.curl(key, "-X", "GET", "-H", "x-amz-content-sha256: UNSIGNED-PAYLOAD")
    assert int.from_bytes(stored[:4], "little") == FORMAT
    fields = io.BytesIO(stored[8:])
    _count = read_varint(fields)
    _transaction = fields.read(read_varint(fields))
    writer = read_varint(fields)
    _count = read_varint(fields)
    assert read_varint(fields) == position
    return Entry(position, writer, stored)
