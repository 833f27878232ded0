"""Record ids and content hashes."""

import hashlib
import os

_LETTERS = b"abcdefghjkmnpqrstvwxyz"
_ALPHABET = _LETTERS + b"0123456789"
_TO_ALPHABET = bytes(_ALPHABET[byte % 32] for byte in range(256))


def new_id() -> str:
    """Returns an id of 99 random bits. Its leading letter stops a spreadsheet from reading it as a number."""
    raw = os.urandom(20)
    return chr(_LETTERS[raw[0] % len(_LETTERS)]) + raw[1:].translate(_TO_ALPHABET).decode()


def content_hash(text: str) -> str:
    """Returns the SHA-256 of the text, in hexadecimal."""
    return hashlib.sha256(text.encode()).hexdigest()
