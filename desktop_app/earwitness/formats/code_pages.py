"""Guessing the encoding of text that is not Unicode."""

import re

import charset_normalizer

_CANDIDATES = [
    *("cp1252", "cp1250", "cp1251", "cp1253", "cp1254", "cp1255", "cp1256", "cp1257", "cp874"),
    *("iso8859_2", "iso8859_5", "iso8859_7", "koi8_r", "mac_roman", "cp932", "gb18030", "big5", "cp949"),
]
# What Western European text holds beyond ASCII.
_WESTERN_LETTERS = "àáâãäåæçèéêëìíîïñòóôõöøùúûüÿßœ"
_WESTERN = re.compile(f"[{_WESTERN_LETTERS}{_WESTERN_LETTERS[:-2].upper()}Œ‘’‚“”„–—…•€£¥§©®™°±·«»¡¿ºª×\xa0\xad]")
_SYMBOL_IN_WORD = re.compile(r"[A-Za-z](?:[‚„•€£¥§©®™°±»«¡¿ºª×]|[À-Þ](?<=[a-z].))[a-z]")


def guess_code_page(sample: bytes) -> str | None:
    """`sample` holds the lines that have bytes beyond ASCII. None if the file is damaged or no guess fits."""
    lenient = sample.decode("utf-8", "replace")
    broken = lenient.count("\ufffd")
    if len(lenient) - len(lenient.encode("ascii", "ignore")) - broken >= broken:
        return None  # UTF-8 with a few bad bytes: any code page would garble the rest.
    if _reads_as_western(sample):
        return "cp1252"
    best = charset_normalizer.from_bytes(sample, cp_isolation=_CANDIDATES).best()
    return best.encoding if best else None


def _reads_as_western(sample: bytes) -> bool:
    """A few accents and curly quotes are too little for a statistical detector, which then picks at random."""
    text = sample.decode("cp1252", "replace")
    rest = _WESTERN.sub("", text)
    runs = sum(map(len, re.findall("[À-ÿ]{3,}", text)))
    return rest.isascii() and runs * 4 < len(text) - len(rest) + 1 and not _SYMBOL_IN_WORD.search(text)
