"""Compressed files, and the checks on the zip archive that a workbook is."""

import gzip
import io
import re
import zipfile

from fdiv_core.common.errors import InputError
from fdiv_core.reading import limits
from fdiv_core.reading.messages import counted, intact

ZIP = (b"PK\x03\x04", b"PK\x05\x06")

# Workbooks pack to a tenth or so. Only a small one may pack much further.
_PACKING = 100
_SMALL = 20_000_000


def unpacked(data: bytes, max_bytes: int) -> bytes:
    """Return the file inside a .gz or a .zip, and any other file as it is."""
    limits.check_bytes(len(data), "the file", max_bytes)
    with intact("the file"):
        if data.startswith(b"\x1f\x8b"):
            data = gzip.GzipFile(fileobj=io.BytesIO(data)).read(max_bytes + 1)
        elif data.startswith(ZIP):
            names = (archive := _opened(data)).namelist()
            if not {"[Content_Types].xml", "mimetype"} & set(names):
                files = [x for x in names if not re.search(r"(^|/)\.[^/]*$|/$", x)]  # not hidden
                if len(files) != 1:
                    raise InputError(f"the archive holds {counted(len(files), 'file')}, not one")
                data = archive.open(files[0]).read(max_bytes + 1)
    limits.check_bytes(len(data), "the unpacked file", max_bytes)
    return data


def workbook_parts(data: bytes, max_bytes: int) -> dict[str, bytes]:
    """Unpack a workbook, unless it could expand beyond the limits."""
    archive = _opened(data)
    size = sum(part.file_size for part in archive.infolist())
    allowed = min(max_bytes, max(_SMALL, _PACKING * len(data)))
    limits.check_bytes(size, "what the workbook unpacks to", allowed)
    parts = {x.filename: archive.open(x).read(x.file_size + 1) for x in archive.infolist()}
    # Without its zero bytes, UTF-16 reads as ASCII.
    if any(b"<!ENTITY" in part.replace(b"\0", b"") for part in parts.values()):
        raise InputError("the workbook defines XML entities, which are not allowed")
    return parts


def _opened(data: bytes) -> zipfile.ZipFile:
    """Open a zip archive, unless it is packed by a method that unpacks with no bound."""
    archive = zipfile.ZipFile(io.BytesIO(data))
    if {x.compress_type for x in archive.infolist()} - {zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED}:
        raise InputError("the archive is packed by an unusual method; unpack it first")
    return archive
