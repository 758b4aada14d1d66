// Shell commands that work on this server as pasted: with its address, database and login.

import {asRefusal} from './api.js';
import {strayByte} from './bytes.js';
import {element, wrap} from './elements.js';

/** @typedef {import('./updater.js').Context} Context */

const DEFAULT_PORT = 6379;
const HOST = location.hostname.replace(/^\[|\]$/g, '');
const IS_LOCAL = HOST === 'localhost' || HOST === '127.0.0.1';

/** @param {string} word @returns {string} */
function quoted(word) {
  if (/^[\w./:-]+$/.test(word)) return word;
  if (!/[\p{Cc}\p{Cs}]/u.test(word)) return `'${word.replaceAll("'", "'\\''")}'`;
  const escaped = word.replace(/[\p{Cc}\p{Cs}'\\]/gu, (character) => {
    const stray = strayByte(character);
    const bytes = stray ? [stray] : [...new TextEncoder().encode(character)];
    return bytes.map((byte) => `\\x${byte.toString(16).padStart(2, '0')}`).join('');
  });
  return `$'${escaped}'`;
}

/**
 * @param {Context} context
 * @returns {string[]} The flags that redis-cli and Footfall's tools share.
 */
function connectionFlags({view, status}) {
  const port = status.port || status['tls-port'];
  const database = view.get('db') ?? '0';
  const flags = [];
  if (status.unixsocket) flags.push('-s', status.unixsocket);
  if (port && !IS_LOCAL) flags.push('-h', HOST);
  if (port && port !== DEFAULT_PORT) flags.push('-p', String(port));
  if (port && !status.port) {
    flags.push('--tls', '--cacert', 'ca.crt');
    if (status['needs-certificate']) flags.push('--cert', 'client.crt', '--key', 'client.key');
  }
  if (database !== '0') flags.push('-n', database);
  if (status.user !== 'default') flags.push('--user', status.user);
  return flags;
}

/** @param {Context} context @param {string[]} words @returns {string} */
export function redisCli(context, words) {
  const {cluster, 'needs-password': needsPassword} = context.status;
  const extras = [cluster && '-c', needsPassword && '--askpass'].flatMap((flag) => flag || []);
  return ['redis-cli', ...connectionFlags(context), ...extras, ...words].map(quoted).join(' ');
}

/**
 * @param {import('./scope.js').Scope} scope
 * @param {string} key
 * @param {string} value
 * @returns {string} The command that sets that key for the series.
 */
export function policyCommand(scope, key, value) {
  const glob = scope.policy.match ?? scope.series.replace(/[*?[\]\\]/g, '\\$&');
  return redisCli(scope, ['UV.POLICY', 'SET', glob, key, value]);
}

/** @param {Context} context @returns {Promise<string>} How a shell here can call Footfall. */
export async function findProgram({ask}) {
  if (!IS_LOCAL) return 'footfall';
  const {program} = await ask('files').catch(asRefusal);
  return !program || /^\/usr(\/local)?\/bin\//.test(program) ? 'footfall' : program;
}

/**
 * @param {Context} context
 * @param {string[]} tool The program and its subcommand.
 * @param {string[]} words
 * @returns {string}
 */
export function footfall(context, tool, words = []) {
  const command = [...tool, ...connectionFlags(context), ...words].map(quoted).join(' ');
  if (!context.status['needs-password']) return command;
  return `printf 'Password: '; read -rs REDISCLI_AUTH; export REDISCLI_AUTH; ${command}`;
}

/** @param {string} command @returns {HTMLElement} */
export function commandBox(command) {
  const button = element('button.quiet', {'aria-live': 'polite'}, 'Copy');
  button.onclick = async ({currentTarget}) => {
    const pressed = /** @type {HTMLElement} */ (currentTarget);
    getSelection()?.selectAllChildren(/** @type {Element} */ (pressed.previousElementSibling));
    // Only a page from HTTPS or localhost has the clipboard.
    const isCopied = await navigator.clipboard?.writeText(command).then(
      () => true,
      () => false,
    );
    pressed.textContent = isCopied ? 'Copied' : 'Selected';
  };
  // A line must not break at the dash of a flag.
  const words = command.split(/( )/).map((word) => (word === ' ' ? word : wrap('span', word)));
  return wrap('div.command', wrap('pre', ...words), button);
}
