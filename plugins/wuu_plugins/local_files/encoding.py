"""Which encoding a file is in."""

import codecs

_CANDIDATES = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp932", "cp949", "gb18030"),
)
# Logs hold these controls, which would make them count as binary.
_BLANK_CONTROLS = bytes.maketrans(b"\x01\x07\x08\x1a\x1b\x1c\x1d\x1e\x1f", b" " * 9)


def encoding_of(data: bytes, code_page: str) -> str | None:
    """A codec that keeps a byte-order mark as the first character, or None if it is not text.

    Only one single-byte `code_page` is considered, because short files do not tell them apart.
    """
    if data.isascii() and b"\0" not in data:
        return "utf-8"
    import chardet

    name = chardet.detect(
        data.translate(_BLANK_CONTROLS),
        max_bytes=len(data),
        compat_names=False,
        include_encodings=(*_CANDIDATES, code_page),
        no_match_encoding=code_page,
    )["encoding"]
    if name in ("utf-16", "utf-32"):
        return f"{name}-le" if data.startswith(codecs.BOM_LE) else f"{name}-be"
    return "utf-8" if name in ("ascii", "utf-8-sig") else name
