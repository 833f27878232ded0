// Encryption, for a packet with a passphrase. `formats/locking.py` is the other end.

/** @import { LockedPacket, Packet } from "./types.js" */

const NONCE = 12; // bytes

/** @param {string} base64 */
function bytesOf(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at += 1) bytes[at] = text.charCodeAt(at);
  return bytes;
}

/**
 * @param {BufferSource} data
 * @param {CryptoKey} key
 */
export async function locked(data, key) {
  const iv = crypto.getRandomValues(new Uint8Array(NONCE));
  const encrypted = new Uint8Array(await crypto.subtle.encrypt({ name: "AES-GCM", iv }, key, data));
  const whole = new Uint8Array(NONCE + encrypted.length);
  whole.set(iv);
  whole.set(encrypted, NONCE);
  return whole;
}

/**
 * @param {Uint8Array<ArrayBuffer>} data
 * @param {CryptoKey} key
 */
export function unlocked(data, key) {
  return crypto.subtle.decrypt({ name: "AES-GCM", iv: data.subarray(0, NONCE) }, key, data.subarray(NONCE));
}

/**
 * Returns the packet, or null if the passphrase does not open it.
 * @param {LockedPacket} packet
 * @param {string} passphrase
 * @returns {Promise<Packet | null>}
 */
export async function openedWith(packet, passphrase) {
  const typed = new TextEncoder().encode(passphrase.trim().normalize("NFC"));
  const key = await crypto.subtle.deriveKey(
    { name: "PBKDF2", hash: "SHA-256", salt: bytesOf(packet.salt), iterations: packet.iterations },
    await crypto.subtle.importKey("raw", typed, "PBKDF2", false, ["deriveKey"]),
    { name: "AES-GCM", length: 256 },
    false,
    ["decrypt"],
  );
  const data = await unlocked(bytesOf(packet.locked), key).catch(() => null);
  return data && JSON.parse(new TextDecoder().decode(data));
}

/**
 * Returns the key that locks the rater's work, in the browser and in a returned file, if the packet has one.
 * @param {Packet} packet
 */
export async function workKeyOf(packet) {
  if (!packet.workKey) return null;
  return crypto.subtle.importKey("raw", bytesOf(packet.workKey), "AES-GCM", false, ["encrypt", "decrypt"]);
}
