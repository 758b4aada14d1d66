// Shows names and values so that two which differ also look different.

import {strayByte, withBytesSpelled} from './bytes.js';
import {element, wrap} from './elements.js';

// A space at an end or beside another, and whatever has no shape. Joiners and variation selectors
// are left alone after a letter or an emoji that may need them.
const UNSEEN =
  /(^ | $| (?= )|(?<= ) |(?! |(?<=\P{ASCII})(?:\p{Join_C}|\p{VS}))[\p{Z}\p{Cc}\p{Cs}\p{DI}])/u;

/** @param {string} character @returns {HTMLElement} */
function sign(character) {
  if (character === ' ') return element('span.space', {title: 'A space'}, ' ');
  if (strayByte(character)) return wrap('span.unseen', withBytesSpelled(character));
  const code = character.codePointAt(0)?.toString(16).toUpperCase().padStart(4, '0');
  return wrap('span.unseen', `U+${code}`);
}

/** @param {string} name @returns {HTMLElement} */
export function shownName(name) {
  if (name === '') return wrap('bdi.name', wrap('span.unseen', 'empty'));
  return wrap('bdi.name', ...name.split(UNSEEN).map((piece, i) => (i % 2 ? sign(piece) : piece)));
}
