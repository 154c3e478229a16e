"""Prints what a picture shows: `inspect_picture.py FILE [X,Y ...]`, with points of a PNG."""

import base64
import re
import struct
import sys
import zlib
from pathlib import Path
from xml.etree import ElementTree

SVG = "{http://www.w3.org/2000/svg}"


def chunks_of(png):
    assert png[:8] == b"\x89PNG\r\n\x1a\n"
    at = 8
    while at < len(png):
        (size,) = struct.unpack_from(">I", png, at)
        body = png[at + 4 : at + 8 + size]
        assert struct.unpack_from(">I", png, at + 8 + size) == (zlib.crc32(body),)
        yield body[:4], body[4:]
        at += size + 12


def describe_png(png, points):
    chunks = dict(chunks_of(png))
    width, height, depth, colours = struct.unpack_from(">IIBB", chunks[b"IHDR"])
    rows = zlib.decompress(chunks[b"IDAT"])
    stride = 1 + 4 * width
    assert (depth, colours, len(rows)) == (8, 6, stride * height)
    assert set(rows[::stride]) == {1}, "only the Sub filter is decoded"

    def pixel(x, y):
        row = rows[y * stride + 1 :][: 4 * (x + 1)]
        return bytes(sum(row[channel::4]) % 256 for channel in range(4)).hex()

    print(f"png {width}x{height}", *(pixel(*point) for point in points))


def describe_svg(text, points):
    root = ElementTree.fromstring(text)
    for element in root.iter():
        assert not re.search(r"\b(nan|inf)\b", str({**element.attrib, "href": ""}))
    print("text:", " | ".join(each.text for each in root.iter(SVG + "text")))
    for path in root.findall(SVG + "path[@stroke-linecap]"):
        print("path:", path.get("d"))
    print("bars:", *(each.text for each in root.iter(SVG + "title")))
    if (image := root.find(SVG + "image")) is not None:
        describe_png(base64.b64decode(image.get("href").split(",")[1]), points)


file = Path(sys.argv[1])
describe = describe_png if file.suffix == ".png" else describe_svg
assert file.stat().st_size < 1 << 20, "too large"
describe(file.read_bytes(), [tuple(map(int, each.split(","))) for each in sys.argv[2:]])
