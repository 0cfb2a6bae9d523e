"""Checks on the zip archive that a workbook is, before any of it is parsed."""

import io
import re
import zipfile
from contextlib import suppress
from typing import IO
from xml.parsers import expat

from fdiv_core.common.errors import InputError
from fdiv_core.reading import limits

# Workbooks pack to a tenth or so. Only a small one may pack much further.
_PACKING = 100
_SMALL = 20_000_000
_CHUNK = 1 << 20
_UNSAVED_FORMULA = rb"(?:</f>|<f [^<>]*/>)\s*(?:<v\s*/>|<v></v>|</c>)"


class _PastProlog(Exception):
    pass


def check_archive(data: bytes) -> bool:
    """Refuse what is unsafe or no workbook. True if some formula may have no saved value."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        names = archive.namelist()
        if "[Content_Types].xml" not in names or "xl/workbook.bin" in names:
            kind = "an OpenDocument file" if "mimetype" in names else "an archive, but not xlsx"
            raise InputError(f"the file is {kind}; save it as plain CSV or xlsx")
        parts = archive.infolist()
        allowed = min(limits.MAX_UNPACKED_BYTES, max(_SMALL, _PACKING * len(data)))
        if sum(part.file_size for part in parts) > allowed:
            raise InputError(
                f"the workbook unpacks to more than its limit of {allowed / 1e6:.0f} MB; "
                "save the losses as CSV"
            )
        if any(
            part.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for part in parts
        ):
            raise zipfile.BadZipFile  # other methods unpack with no bound
        unsaved = False
        for part in parts:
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
