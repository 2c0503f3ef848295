"""What a web page holds, read without a browser. output/html/part.h has the layout."""

import base64
import json
import re
import zlib
from collections import defaultdict

from harness import vkrmv


def numbers(data):
    value = shift = 0
    for byte in data:
        value |= (byte & 127) << shift
        shift += 7
        if byte < 128:
            yield value
            value = shift = 0


def column_values(data):
    last = 0
    for number in (stream := numbers(data)):
        if number == 1:
            yield next(stream)
            last = 0
        else:
            last += -(number // 4) - 1 if number & 2 else number // 4
            yield last


def unpack(data):
    """Each list as dictionaries with their texts looked up, and all of those under "texts"."""
    plain = zlib.decompress(base64.b64decode(data["packed"], validate=True))
    length = sum(sum(found["columns"].values()) for found in data["lists"].values())
    texts = plain[length:].decode().split("\n")
    lists, at = {"texts": texts}, 0
    for name, found in data["lists"].items():
        columns = {}
        for column, size in found["columns"].items():
            values = list(column_values(plain[at:at + size]))
            assert len(values) == found["rows"]
            columns[column.lstrip("$")] = [texts[i] for i in values] if column[0] == "$" else values
            at += size
        lists[name] = [dict(zip(columns, row)) for row in zip(*columns.values())]
    return lists


def parts_of(page):
    """Each part's fields and lists. A list that has no rows is absent, and reads as empty."""
    [data] = re.findall(r'type="application/json">([^<]*)</script>', page)
    return [defaultdict(list, {**unpack(part.pop("data")), **part} if "data" in part else part)
            for part in json.loads(data)["parts"]]


def page_parts(*arguments, **options):
    return parts_of(vkrmv(*arguments, "--format", "html", **options).stdout)


def all_text(*arguments):
    """What a command writes, with the texts of a page unpacked."""
    output = vkrmv(*arguments).stdout
    parts = parts_of(output) if output.startswith("<!DOCTYPE html>") else []
    return "\n".join([output, *(text for part in parts for text in part["texts"])])
