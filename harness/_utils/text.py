"""Helpers for decoding and printing text."""

import re
from contextlib import suppress
from math import floor, isfinite, log10

# Latin-1 takes the five bytes that Windows-1252 lacks, so that no encoding is ever guessed.
_STRAY_BYTES = {
    chr(0xDC00 + byte): bytes([byte]).decode("windows-1252", "ignore") or chr(byte)
    for byte in range(128, 256)
}


def printable(text: object) -> str:
    """Spell out control characters, so that no name can move a cursor or break a line."""
    return "".join(each if each.isprintable() else repr(each)[1:-1] for each in str(text))


def format_number(value: float, digits: int = 3, *, significant: bool = True) -> str:
    """Write a number with `digits` decimals.

    With `significant`, a small number gets more decimals, or an exponent, so that it keeps
    `digits` significant digits.
    """
    size = round(abs(value), 14)  # anything smaller is a rounding error around 0
    if not (significant and isfinite(size) and 0 < size < 0.1):
        return f"{value:z.{digits}f}"
    if size < 1e-4:
        return f"{value:.{digits - 1}e}"
    return f"{value:.{digits - 1 - floor(log10(size))}f}"


def decode_text(content: bytes) -> str:
    """Decode text as editors and spreadsheets save it: UTF-8, UTF-16 or Windows-1252."""
    with suppress(UnicodeDecodeError):  # spares nearly every command a tenth of a second's import
        return content.decode("utf-8-sig")
    from bs4 import UnicodeDammit

    whole = UnicodeDammit(content, user_encodings=["utf-8", "latin-1"])
    if str(whole.original_encoding).startswith("utf") and not whole.contains_replacement_characters:
        return whole.unicode_markup or ""
    # GEO's files mix encodings, and one stray byte must not garble the UTF-8 around it.
    text = content.decode("utf-8-sig", "surrogateescape")
    return re.sub("[\udc80-\udcff]", lambda stray: _STRAY_BYTES[stray[0]], text)
