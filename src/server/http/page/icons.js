const PATHS = {
  back: 'M10 3.5 5.5 8l4.5 4.5',
  forward: 'M6 3.5 10.5 8 6 12.5',
  down: 'M4 6l4 4 4-4',
  add: 'M8 3.5v9M3.5 8h9',
  close: 'M4.5 4.5l7 7M11.5 4.5l-7 7',
  calendar: 'M2.5 3.5h11v10h-11zM2.5 6.5h11M5.5 2v3M10.5 2v3',
  compare: 'M2.5 5h11L11 2.5M13.5 11h-11L5 13.5',
  download: 'M8 2.5v8M4.5 7 8 10.5 11.5 7M3 13.5h10',
  search: 'M11.5 7a4.5 4.5 0 1 1-9 0 4.5 4.5 0 0 1 9 0zM10.5 10.5l3 3',
  warning: 'M8 2l6.5 11.5h-13zM8 6.5v3M8 11.5v.01',
};

/** @param {string} tag @param {Record<string, string>} attributes @param {...Element} children */
export function svg(tag, attributes, ...children) {
  const made = document.createElementNS('http://www.w3.org/2000/svg', tag);
  for (const [key, value] of Object.entries(attributes)) made.setAttribute(key, value);
  made.append(...children);
  return made;
}

/** @param {keyof typeof PATHS} name @returns {Element} */
export function icon(name) {
  const attributes = {class: 'icon', viewBox: '0 0 16 16', 'aria-hidden': 'true'};
  return svg('svg', attributes, svg('path', {d: PATHS[name]}));
}
