"""Guessing the encoding of text that is not Unicode.

A transcript may hold only a few bytes beyond ASCII, too few for a statistical detector. So single-byte code pages
are first tried against the alphabets that they serve, and the detector is left with the rest.
"""

import re
from collections import Counter

import charset_normalizer

_WESTERN = ("éèàêçôîâûùëïœ", "üäöß", "óáéíñúü", "ãçéáíóêõúâàô", "àèùòéì", "äåöé", "åøæé", "ëéïèö", "ðáíþóæöúéý", "")
_CENTRAL = ("łężąóśćńź", "íáěéýřčžšůúňťďóľôä", "áéöőóíüúű", "ăîşţâ", "čšžćđ")
# Each code page with its languages' letters, commonest first. Where two fit equally, the earlier wins.
_ALPHABETS = {
    ("cp1252", "iso8859_15", "mac_roman"): _WESTERN,
    ("cp1250", "iso8859_2"): _CENTRAL,
    ("cp1254",): ("ıüşçğöİâî",),
    ("cp1257", "iso8859_13"): ("ėšųžįąūčę", "āēīšūņļžķģč", "äõüöšž"),
    ("cp1251", "koi8_r", "iso8859_5", "cp866"): ("оеаинтсрвлкмдпуяыьгзбчйхжшюцщэфёъіїєґјљњћ",),
    ("iso8859_7", "cp1253"): ("αοτιενσρκπμςυληάίέόγδωήύθχώφβξζψϊΐϋΰ",),
    ("cp1255",): ("יוהלאמתרבשנעםדחקכפסןגטצזךףץ",),
    ("cp1256",): ("اليمنوترهبعةدفأقسكحجشصطىخإذثزضغئءظآؤ",),
}
_PUNCTUATION = "‘’“”„–—…•€£§©®™°±·«»¡¿ºª×½\xa0\xad؟،؛"
_MULTI_BYTE = ["cp932", "euc_jp", "gb18030", "big5", "cp949", "cp874"]
_GOOD_FIT = 0.7


def guess_code_page(sample: bytes) -> str | None:
    """`sample` holds the lines that have bytes beyond ASCII. None if the file is damaged or no guess fits."""
    lenient = sample.decode("utf-8", "replace")
    broken = lenient.count("\ufffd")
    if len(lenient) - len(lenient.encode("ascii", "ignore")) - broken >= broken:
        return None  # UTF-8 with a few bad bytes: any code page would garble the rest.
    fits = {
        page: _fit(sample.decode(page, "replace"), alphabets)
        for pages, alphabets in _ALPHABETS.items()
        for page in pages
    }
    page = max(fits, key=lambda page: fits[page] + 0.12 * (page == "cp1252"))
    if fits[page] >= _GOOD_FIT:
        return page
    detected = charset_normalizer.from_bytes(sample, cp_isolation=_MULTI_BYTE).best()
    in_runs = len(re.findall(rb"[\x80-\xff][\x40-\xff][\x80-\xff]", sample)) * 6 > len(
        sample.translate(None, bytes(range(128)))
    )
    return detected.encoding if detected and in_runs else page if fits[page] > 0.3 else None


def _fit(text: str, alphabets: tuple[str, ...]) -> float:
    counts = Counter(character for character in text if not character.isascii())
    latin = alphabets[0][0] < "\u0370"
    oddities = len(re.findall(r"[^\W\d_][‚„•€£§©®™°±«»¡¿×½¶][^\W\d_]|(?<!\w)’(?=[^\W\x00-\x7f])|\w[“‘]\w", text))
    for word in re.findall(r"[^\W\d_]+", text):
        if not word.isascii():
            mixed = bool(re.search("[A-Za-z]", word))
            oddities += (word[1:] != word[1:].lower() and not word.isupper()) + word.isupper() * len(word) * 0.15
            oddities += len(word) * (len(word) > 2 and not mixed if latin else mixed)

    def weight(character: str, alphabet: str) -> float:
        rank = alphabet.find(character if character in alphabet else character.lower())
        if rank >= 0:
            return 1 - 0.35 * rank / max(len(alphabet), 30)
        return 1 if character in _PUNCTUATION else 0.5 if latin and character.isalpha() else -1

    best = max(sum(weight(character, alphabet) * n for character, n in counts.items()) for alphabet in alphabets)
    return (best - oddities) / max(counts.total(), 1)
