"""Choosing fonts for a text from those on this computer, and measuring it.

matplotlib shapes each line and puts it in reading order, with whichever of the fonts it is given has each character.
"""

import logging
import re
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from matplotlib import font_manager
from matplotlib.font_manager import FontProperties
from matplotlib.ft2font import FT2Font
from matplotlib.textpath import text_to_path
from numpy.typing import NDArray

from earwitness.domain.characters import has_right_to_left, legible

BUILT_IN = "DejaVu Sans"  # It comes with matplotlib, and has Latin, Greek, Cyrillic, Hebrew and most of Arabic.
NO_GLYPH = "□"

# The three languages share characters, but draw them differently. Each list is for Linux, macOS and Windows in turn.
_CHINESE = ("Noto Sans CJK SC", "Noto Sans SC", "Hiragino Sans GB", "Heiti SC", "Microsoft YaHei", "SimSun")
_JAPANESE = ("Noto Sans CJK JP", "Noto Sans JP", "Hiragino Sans", "Yu Gothic", "Meiryo", "MS Gothic")
_KOREAN = ("Noto Sans CJK KR", "Noto Sans KR", "Apple SD Gothic Neo", "Malgun Gothic")
_KANA = re.compile("[\u3040-\u30ff]")
_HANGUL = re.compile("[\uac00-\ud7af]")
_JOINERS = "\u200c\u200d"
_CHANGED_BY_NEIGHBOURS = re.compile("[\u0300-\u036f\u0590-\u1cff\u200c-\u200f\ua800-\uabff\ufb1d-\ufefc]")

logging.getLogger("matplotlib.font_manager").setLevel(logging.ERROR)  # It reports each font that has no bold.


class Face(NamedTuple):
    """The fonts in which a text is set. Each character takes the first that has it."""

    families: tuple[str, ...]
    is_bold: bool


class Drawable(NamedTuple):
    """A text in which every character can be drawn."""

    text: str
    face: Face
    has_lost: bool  # whether a box stands for a character that no font has


def drawable(text: str, is_bold: bool = False) -> Drawable:
    """Finds fonts for a text, and puts a box in place of each character that none has."""
    text = unicodedata.normalize("NFC", legible(text))
    preferred = _preferred(text)
    families = [BUILT_IN]
    replacements: dict[int, str] = {}
    for character in sorted(set(text) - {"\n"}):
        if character.isspace():
            replacements[ord(character)] = character if character == "\xa0" else " "
        elif _is_invisible(character):
            replacements[ord(character)] = ""
        elif not any(_has(family, is_bold, character) for family in families):
            family = _family_with(character, is_bold, preferred)
            if not family:
                replacements[ord(character)] = NO_GLYPH
            elif has_right_to_left(character):
                families.insert(0, family)  # Letters join only within one font.
            else:
                families.append(family)
    return Drawable(text.translate(replacements), Face(tuple(families), is_bold), NO_GLYPH in replacements.values())


def _preferred(text: str) -> tuple[str, ...]:
    if _KANA.search(text):
        return _JAPANESE + _CHINESE
    if _HANGUL.search(text):
        return _KOREAN + _CHINESE
    return _CHINESE + _JAPANESE


def _is_invisible(character: str) -> bool:
    if "\ufe00" <= character <= "\ufe0f" or "\U000e0100" <= character <= "\U000e01ef":  # variation selectors
        return True
    return unicodedata.category(character) == "Cf" and character not in _JOINERS


@cache
def _family_with(character: str, is_bold: bool, preferred: tuple[str, ...]) -> str:
    if unicodedata.category(character) == "Co":  # Each font has its own idea of a private character.
        return ""
    for family in _candidates(preferred):
        if _has(family, is_bold, character):
            return family
    return ""


def _candidates(preferred: tuple[str, ...]) -> Iterator[str]:
    known = set(font_manager.get_font_names())
    yield from (family for family in preferred if family in known)
    yield from _installed()


@cache
def _installed() -> list[str]:
    """Lists this computer's families, the plainest first, with any that are newer than matplotlib's own list."""
    manager = font_manager.fontManager
    known = {entry.fname for entry in manager.ttflist}
    for path in set(font_manager.findSystemFonts()) - known:
        with suppress(OSError, RuntimeError, ValueError):  # not a font that can be read
            manager.addfont(path)
    families = {name for name in manager.get_font_names() if "lastresort" not in name.casefold().replace(" ", "")}
    return sorted(families, key=lambda name: ("Sans" not in name, "Mono" in name, len(name), name))


@cache
def _has(family: str, is_bold: bool, character: str) -> bool:
    return ord(character) in _codes(family, is_bold)


@cache
def _codes(family: str, is_bold: bool) -> NDArray[np.int32]:
    """Returns the characters that a font has. A font that cannot be read, or that has only pictures, has none."""
    codes: list[int] = []
    with suppress(OSError, RuntimeError, ValueError):
        path = _file(family, is_bold)
        font = FT2Font(path.path, face_index=path.face_index)
        if font.scalable:
            codes = list(font.get_charmap())
    return np.array(codes, np.int32)


def _file(family: str, is_bold: bool) -> font_manager.FontPath:
    return font_manager.findfont(properties(Face((family,), is_bold), 10), fallback_to_default=False)


def is_truetype(face: Face) -> bool:
    """Says whether all of the fonts are plain TrueType files, which a PDF can carry as they are."""
    return all(Path(_file(family, face.is_bold)).suffix.lower() == ".ttf" for family in face.families)


@cache
def properties(face: Face, size: float) -> FontProperties:
    """Returns the fonts as matplotlib names them."""
    weight = "bold" if face.is_bold else "normal"
    return FontProperties(family=list(face.families), style="normal", weight=weight, size=size)


def width(text: str, face: Face, size: float) -> float:
    """Returns the width of a line of drawable text, in the units of `size`."""
    if _CHANGED_BY_NEIGHBOURS.search(text):
        return size * _advance(text, face)
    return size * sum(_advance(character, face) for character in text)


@lru_cache(50_000)
def _advance(text: str, face: Face) -> float:
    # matplotlib measures ink, so the text goes between two bars to count the space at its ends.
    def ink(line: str) -> float:
        return float(text_to_path.get_text_width_height_descent(line, properties(face, 1), ismath=False)[0])

    return ink(f"|{text}|") - ink("||")
