"""Compressed files, and the checks on the zip archive that a workbook is."""

import gzip
import io
import re
import zipfile
from contextlib import suppress
from typing import IO
from xml.parsers import expat

from fdiv_core.common.errors import InputError
from fdiv_core.reading import limits
from fdiv_core.reading.messages import counted, intact

ZIP = (b"PK\x03\x04", b"PK\x05\x06")

# Workbooks pack to a tenth or so. Only a small one may pack much further.
_PACKING = 100
_SMALL = 20_000_000
_CHUNK = 1 << 20
_UNSAVED_FORMULA = rb"(?:</f>|<f [^<>]*/>)\s*(?:<v\s*/>|<v></v>|</c>)"


class _PastProlog(Exception):
    pass


def unpacked(data: bytes) -> bytes:
    """Return the file inside a .gz or a .zip, and any other file as it is."""
    with intact("the file"):
        if data.startswith(b"\x1f\x8b"):
            data = gzip.GzipFile(fileobj=io.BytesIO(data)).read(limits.MAX_BYTES + 1)
        elif data.startswith(ZIP):
            archive = opened(data)
            if not {"[Content_Types].xml", "mimetype"} & set(archive.namelist()):
                # macOS adds hidden files to an archive.
                files = [
                    x for x in archive.infolist() if not re.search(r"(^|/)\.[^/]*$|/$", x.filename)
                ]
                if len(files) != 1:
                    raise InputError(
                        f"the archive holds {counted(len(files), 'file')}; give it one"
                    )
                limits.check_bytes(files[0].file_size, "the unpacked file")
                data = archive.open(files[0]).read(files[0].file_size + 1)
    limits.check_bytes(len(data), "the unpacked file")
    return data


def opened(data: bytes) -> zipfile.ZipFile:
    """Open a zip archive, unless it is packed by a method that unpacks with no bound."""
    archive = zipfile.ZipFile(io.BytesIO(data))
    if {x.compress_type for x in archive.infolist()} - {zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED}:
        raise InputError("the archive is packed by an unusual method; unpack it first")
    return archive


def check_workbook(archive: zipfile.ZipFile, size: int) -> bool:
    """Refuse an unsafe workbook. Return True if some formula may have no saved value."""
    allowed = min(limits.MAX_BYTES, max(_SMALL, _PACKING * size))
    if sum(part.file_size for part in archive.infolist()) > allowed:
        raise InputError(
            f"the workbook unpacks to more than its limit of {allowed / 1e6:.0f} MB; "
            "save the losses as CSV"
        )
    unsaved = False
    for part in archive.infolist():
        with archive.open(part) as stream:
            _refuse_entities(stream)
            stream.seek(0)
            tail = b""
            while chunk := stream.read(_CHUNK):  # this also proves the declared size
                text, tail = tail + chunk, chunk[-256:]
                if not unsaved and (b"</f>" in text or b"<f " in text):
                    unsaved = re.search(_UNSAVED_FORMULA, text) is not None
    return unsaved


def _refuse_entities(stream: IO[bytes]) -> None:
    """Entities can expand without bound. They are declared before the first element."""

    def entity(*_: object) -> None:
        raise InputError("the workbook defines XML entities, which are not allowed")

    def element(*_: object) -> None:
        raise _PastProlog

    parser = expat.ParserCreate()
    parser.EntityDeclHandler = entity
    parser.StartElementHandler = element
    with suppress(_PastProlog, expat.ExpatError):  # images are not XML
        while chunk := stream.read(_CHUNK):
            parser.Parse(chunk)
