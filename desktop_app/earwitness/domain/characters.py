"""What any file format needs to know about a user's characters: which it can hold, their width and their direction."""

import re
import unicodedata

LEFT_TO_RIGHT_MARK = "\u200e"
RIGHT_TO_LEFT_MARK = "\u200f"
ISOLATE = "\u2067"  # What lies between these two is read from the right, and leaves the text around it as it is.
END_ISOLATE = "\u2069"
WORD_JOINER = "\u2060"  # It has no width, and keeps the characters on either side from being read as markup.

_LINE_BREAK = re.compile("\r\n?|[\x0b\x0c\x85\u2028\u2029]")
_ENDS_OF_PLANES = "".join(chr(plane << 16 | last) for plane in range(17) for last in (0xFFFE, 0xFFFF))
_NOT_TEXT = re.compile(f"[\x00-\x08\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufdd0-\ufdef{_ENDS_OF_PLANES}]")
_RIGHT_TO_LEFT = "[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc\U00010800-\U00010fff\U0001e800-\U0001efff]"
_RIGHT_TO_LEFT_LETTER = re.compile(_RIGHT_TO_LEFT)
_QUOTATION = re.compile("(?<=“)([^“”]+)(?=”)")
_PHRASE = re.compile(rf"{_RIGHT_TO_LEFT}(?:[\d ,.'’!?/-]*{_RIGHT_TO_LEFT})*")


def legible(text: str) -> str:
    """Returns text that XML and UTF-8 can hold. Each code that is not a character becomes “�”."""
    return _NOT_TEXT.sub("\ufffd", _LINE_BREAK.sub("\n", text))


def one_line(text: str) -> str:
    """Returns the text as `legible` does, on one line."""
    return " ".join(legible(text).split())


def breadth(text: str) -> int:
    """Returns how many Latin letters wide the text is. A Chinese character is as wide as two."""
    if text.isascii():
        return len(text)
    total = 0
    for character in text:
        if unicodedata.category(character) not in ("Mn", "Me", "Cf"):
            total += 2 if unicodedata.east_asian_width(character) in "WF" else 1
    return total


def has_right_to_left(text: str) -> bool:
    """Says whether any of the text is in a script such as Arabic or Hebrew."""
    return bool(_RIGHT_TO_LEFT_LETTER.search(text))


def runs_right_to_left(text: str) -> bool:
    """Says whether the text as a whole is read from the right.

    Most of its own words decide, since an English sentence may start with an Arabic name or quote Arabic at length.
    With as many each way, the first does.
    """
    if text.isascii() or not has_right_to_left(text) or text.startswith(LEFT_TO_RIGHT_MARK):
        return False
    own = _QUOTATION.sub("", text)
    from_the_right = _word_directions(own) or _word_directions(text)
    lead = from_the_right.count(True) - from_the_right.count(False)
    if lead == 0 and from_the_right:
        return from_the_right[0]
    return lead > 0


def _word_directions(text: str) -> list[bool]:
    """Says of each word that has a letter whether it is read from the right."""
    found = []
    for word in text.split():
        for character in word:
            direction = unicodedata.bidirectional(character)
            if direction in ("L", "R", "AL"):
                found.append(direction != "L")
                break
    return found


def from_the_left(text: str) -> str:
    """Marks an English line as one, however much of it is names that are read from the right."""
    return LEFT_TO_RIGHT_MARK + text if has_right_to_left(text) else text


def in_its_direction(line: str, speech: str) -> str:
    """Marks a line of plain text to be read in the direction of its speech, whatever script its label is in."""
    return RIGHT_TO_LEFT_MARK + line if runs_right_to_left(speech) else from_the_left(line)


def isolated(text: str) -> str:
    """Isolates the right-to-left names and quotations in text that is read from the left.

    Otherwise the figures after them would be drawn in, and each of two raters' answers would stand by the other's name.
    """
    if not has_right_to_left(text) or runs_right_to_left(text):
        return text
    pieces = []
    for number, piece in enumerate(_QUOTATION.split(text)):
        is_quoted = number % 2 == 1
        if is_quoted and runs_right_to_left(piece):
            pieces.append(f"{ISOLATE}{piece}{END_ISOLATE}")
        else:
            pieces.append(_PHRASE.sub(rf"{ISOLATE}\g<0>{END_ISOLATE}", piece))
    return "".join(pieces)
