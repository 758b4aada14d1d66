// Names are bytes, and need not be UTF-8. So that any name can be a string here, a byte that is not
// part of a character is held as the lone surrogate U+DC00 plus the byte, which no UTF-8 gives.

const STRAY = 0xdc00;
const TAIL = '%[89ab][0-9a-f]';
const CHARACTER_OR_BYTE = new RegExp(
  `%[cd][0-9a-f]${TAIL}|%e[0-9a-f](?:${TAIL}){2}|%f[0-4](?:${TAIL}){3}|%[0-9a-f]{2}`,
  'gi',
);

/** @param {string} character @returns {number | undefined} The stray byte that it stands for. */
export function strayByte(character) {
  const byte = character.charCodeAt(0) - STRAY;
  return byte >= 0x80 && byte <= 0xff ? byte : undefined;
}

/** @param {string} encoded @returns {string} */
export function percentDecoded(encoded) {
  return encoded.replace(CHARACTER_OR_BYTE, (bytes) => {
    try {
      return decodeURIComponent(bytes);
    } catch {
      return bytes.replace(/%(..)/g, (_, hex) => String.fromCharCode(STRAY + parseInt(hex, 16)));
    }
  });
}

/** @param {string} text @returns {string} */
export function percentEncoded(text) {
  return text.replace(/[^\w.~:/@*-]/gu, (character) => {
    const byte = strayByte(character);
    return byte ? `%${byte.toString(16).toUpperCase()}` : encodeURIComponent(character);
  });
}

/** @param {string} text @returns {string} With each stray byte as in \xFF. */
export function withBytesSpelled(text) {
  return text.replace(/\p{Cs}/gu, (stray) => `\\x${strayByte(stray)?.toString(16).toUpperCase()}`);
}
