"""Takes the RDF container apart and puts it together, for seeds and for crafted files."""

import struct
import subprocess
from dataclasses import dataclass

ENTRY = struct.Struct("<16sB3xIQQQQQ")


@dataclass
class Chunk:
    name: str
    data: bytes
    header: bytes = b""
    version: int = 1
    full_size: int = 0  # After decompression; 0 if `data` is not compressed.


def zstd(data: bytes, *options: str) -> bytes:
    return subprocess.run(["zstd", "-qc", *options], input=data, stdout=subprocess.PIPE,
                          check=True).stdout


def parse(raw: bytes) -> list[Chunk]:
    """The chunks, decompressed."""
    index, size = struct.unpack_from("<QQ", raw, 16)
    chunks = []
    for name, packed, version, header_at, header_size, at, stored, _ in ENTRY.iter_unpack(
            raw[index:index + size]):
        data = raw[at:at + stored]
        chunks.append(Chunk(name.rstrip(b"\0").decode(), zstd(data, "-d") if packed else data,
                            raw[header_at:header_at + header_size], version))
    return chunks


def places_of(raw: bytes, wanted: str) -> set[int]:
    """The offsets of all the bytes of the chunks with that name, and of their index entries."""
    index, size = struct.unpack_from("<QQ", raw, 16)
    places: set[int] = set()
    for entry in range(index, index + size, ENTRY.size):
        name, _, _, header_at, header_size, at, stored, _ = ENTRY.unpack_from(raw, entry)
        if name.rstrip(b"\0").decode() == wanted:
            places.update(range(entry, entry + ENTRY.size),
                          range(header_at, header_at + header_size), range(at, at + stored))
    return places


def build(chunks: list[Chunk]) -> bytes:
    body, index = bytearray(), bytearray()
    for chunk in chunks:
        at = 32 + len(body)
        index += ENTRY.pack(chunk.name.encode(), bool(chunk.full_size), chunk.version, at,
                            len(chunk.header), at + len(chunk.header), len(chunk.data),
                            chunk.full_size)
        body += chunk.header + chunk.data
    return b"AMD_RDF " + struct.pack("<I4xQQ", 3, 32 + len(body), len(index)) + body + index


def foreign(chunks: list[Chunk]) -> list[Chunk]:
    """The file as another producer would have written it."""
    return [chunk for chunk in chunks if not chunk.name.startswith("vkrmv.")]
