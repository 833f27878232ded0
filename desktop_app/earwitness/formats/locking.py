"""Encryption of a web packet and of what it sends back. `resources/web/locking.js` is the other end.

The passphrase locks the packet. Inside is a key that the project can work out again, which locks the work, so a merge
asks for nothing and a forgotten passphrase loses no returned file.
"""

import hmac
import os
import unicodedata

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.kdf.pbkdf2 import PBKDF2HMAC

from earwitness.domain.team.packet import damaged

ITERATIONS = 600_000
_NONCE = 12  # bytes
_TAG = 16


def passphrase_key(passphrase: str, salt: bytes) -> bytes:
    """Returns the key of a passphrase. Spaces around it, and how a keyboard composes an accent, make no difference."""
    typed = unicodedata.normalize("NFC", passphrase.strip())
    return PBKDF2HMAC(SHA256(), 32, salt, ITERATIONS).derive(typed.encode())


def work_key(secret: str, packet: str) -> bytes:
    """Returns the key to the work in one packet, given the project's secret and the packet's id."""
    return hmac.digest(secret.encode(), f"work key {packet}".encode(), "sha256")


def locked(data: bytes, key: bytes) -> bytes:
    """Encrypts with AES-256-GCM. The nonce comes first."""
    nonce = os.urandom(_NONCE)
    return nonce + AESGCM(key).encrypt(nonce, data, None)


def unlocked(data: bytes, key: bytes) -> bytes:
    """Decrypts what `locked` gave, and raises `InputError` if any of it has changed."""
    if len(data) < _NONCE + _TAG:
        raise damaged("it is cut short")
    try:
        return AESGCM(key).decrypt(data[:_NONCE], data[_NONCE:], None)
    except InvalidTag:
        raise damaged("it cannot be decrypted") from None
