/** Secrets known by their name: in the environment, a header, a query, YAML, JSON or a literal in code. */
import { looksRandom, matchFrom, type Secret, skip, textBefore } from './scan.ts';
import { awsSecretKey, isAwsSecretKey } from './tokens.ts';
import { isStandIn, readValue, type Value } from './values.ts';

const KEYWORD = 'pass(?:word|wd|phrase)?|pwd|secret|token|key|auth(?:orization)?|cookie|credentials?|sig(?:nature)?';
const SUFFIX = String.raw`[_-]?(?:\d{1,2}|base|data|value|b64|base64|prod|production|dev|staging|test|old|new)`;
const NAME_END = String.raw`(?:\\{0,7}["']\]?)?[ \t]{0,32}`;

/** Searching for the separator and looking behind it is several times faster than searching for the names. */
const SEPARATOR = new RegExp(`[:=](?<=(?:(?:${KEYWORD})(?:${SUFFIX})?|value)(${NAME_END})[:=])`, 'gi');
const NAME = /(?<=([\w.-]{0,64}))/y;
/** The rest of `:=` or `=>`, or a type as in `password: string = "…"`. */
const OPERATOR_REST = /(?:(?<=:)=|(?<==)>|(?<=:) ?&?(?:str|[sS]tring) ?=)?[ \t]{0,32}/y;
/** Kubernetes and ECS give a variable's name and value as two fields. */
const NAME_FIELD = /(?<=\bname\\?"?: ?\\?"?([\w.-]{1,64})\\?"?,?(?:\s|\\n){0,40}\\?"?value)/iy;

const BARE_TOKEN = /[^\s"'`\\,;)}&]*/y;
const BARE_IN_CODE = /[^\s"'`\\,;)}]*/y;
const BARE_IN_QUERY = /[^\s"'`\\&#)<>]*/y;
const BARE_IN_LIST = /[^\s"'`\\;]*/y;
const BARE_IN_LINE = /[^\s"'`\\]*/y;

/** `password` may be any word; `token` must not be a plain word; `random` must look generated. */
type Evidence = 'password' | 'token' | 'random';

interface Assignment {
  name: string;
  /** The character before the name. */
  lead: string;
  /** From the end of the name to the value. */
  operator: string;
  valueAt: number;
}

export function findAssignments(text: string, found: Secret[]): void {
  for (let match = matchFrom(SEPARATOR, text, 0); match;) {
    const nameEnd = match.index - match[1]!.length;
    const valueAt = skip(OPERATOR_REST, text, match.index + 1);
    const { name, lead } = nameBefore(text, nameEnd);
    const assignment = { name, lead, operator: text.slice(nameEnd, valueAt), valueAt };
    match = matchFrom(SEPARATOR, text, readAssignment(text, assignment, found));
  }
}

function nameBefore(text: string, end: number): Pick<Assignment, 'name' | 'lead'> {
  const name = matchFrom(NAME_FIELD, text, end)?.[1];
  if (name) return { name, lead: '\n' };
  const word = matchFrom(NAME, text, end)![1]!;
  const lead = text[end - word.length - 1] ?? '\n';
  return lead === '\\' && /^[nrt]/.test(word) ? { name: word.slice(1), lead: '\n' } : { name: word, lead };
}

/** A value that is no secret may hold one, as a URL does. Only a short one is searched again, to stay linear. */
const MAX_REREAD = 200;

/** Returns where to go on from. */
function readAssignment(text: string, assignment: Assignment, found: Secret[]): number {
  const { name, valueAt } = assignment;
  if (/[=:]/.test(text[valueAt] ?? '=')) return valueAt;
  if (/authorization$/i.test(name)) return readAuthorization(text, valueAt, found);
  if (/cookie$/i.test(name)) return readCookies(text, valueAt, found);
  const evidence = evidenceNeeded(name);
  if (!evidence) return valueAt;
  const value = readValue(text, valueAt, evidence === 'password' ? passwordPattern(assignment) : BARE_TOKEN);
  if (!isSecret(value, evidence, assignment, text)) return value.text.length > MAX_REREAD ? value.end : valueAt;
  const { start, end } = value;
  if (/aws|secret.?access/i.test(name) && isAwsSecretKey(value.text)) found.push(awsSecretKey(start));
  else if (/^(?:Account|SharedAccess)Key$/.test(name) && /^[A-Za-z\d+/]{43,86}=/.test(value.text)) {
    found.push({ start, end, kind: 'azure-key', name: 'Azure key' });
  } else if (/^[\w~.]{3}\dQ~[\w~.-]{31,34}$/.test(value.text)) {
    found.push({ start, end, kind: 'azure-key', name: 'Azure client secret' });
  } else found.push({ start, end, kind: /pass|pwd/i.test(name) ? 'password' : 'secret' });
  return end;
}

const TRAILING_SUFFIX = new RegExp(`(?<=${KEYWORD})${SUFFIX}$`);
const NAMES: [RegExp, Evidence | null][] = [
  [/(?:public|pub|publishable|cache|primary|foreign|sort|partition|idempotency|object|s3|host|site|gpg)_?key$/, null],
  [/(?:page|next|continuation|sync|cancel|cancellation|[be]os|pad|unk)_?token$|^(?:old)?pwd$/, 'random'],
  [
    /pass(?:word|wd|phrase)$|(?:db|user|admin|root|smtp|mail|ssh|ftp|redis|mysql|pg|proxy|auth|key|store)_?pass$|pwd$|secret(?:_?access)?(?:_?key)?$/,
    'password',
  ],
  [
    /token$|(?:api|access|private|signing|encryption|master|account|license|client|auth|app|subscription|admin|service|role|session|hmac|jwt|aes)_?key$/,
    'token',
  ],
  [/(?:^|_)(?:pass|auth|sig)$|amz_signature$|goog_signature$|credentials?$/, 'random'],
];

function evidenceNeeded(name: string): Evidence | null {
  const words = name
    .replace(/(?<=[a-z\d])(?=[A-Z])|[.-]/g, '_')
    .toLowerCase()
    .replace(TRAILING_SUFFIX, '');
  if (name === 'Pwd' || /^[A-Z\d_]+_PASS$/.test(name)) return 'password';
  const known = NAMES.find(([pattern]) => pattern.test(words));
  if (known) return known[1];
  return /^[A-Z\d_]+_KEY$/.test(name) ? 'random' : null;
}

function isEnvironmentName(name: string): boolean {
  return /^[A-Z][A-Z\d_]*$/.test(name);
}

/** A password may hold any punctuation but what ends it in this syntax. */
function passwordPattern({ name, lead, operator }: Assignment): RegExp {
  if (operator === '=' && (lead === '?' || lead === '&')) return BARE_IN_QUERY;
  if (operator === '=' && lead === ';') return BARE_IN_LIST;
  if (/[({,]/.test(lead) || /["']/.test(operator)) return BARE_IN_CODE;
  return operator === '=' && !isEnvironmentName(name) ? BARE_IN_LIST : BARE_IN_LINE;
}

const NOT_A_VALUE =
  /^(?:null|nil|none|undefined|true|false|yes|no|on|off|str|string|text|bytes|int|number|bool|boolean|any|unknown|never|object|required|optional|await|new|async|function|lambda|self|this|value|write|read|inherit|include|omit|same-origin|password|secret|token)[,;.)]*$/i;
const PATH = /^(?:~|\.{1,2})\/|^\/[A-Za-z.][a-z._-]*(?:\/|$)|^[A-Z]:\\|^\w+:\/\//;
const VARIABLE_NAME = /^[A-Z]+(?:_[A-Z\d]+)+$/;
/** A call, an index, a generic type, a member, or a name that goes on as code does. */
const EXPRESSION =
  /^[!&*(@-]*(?:[A-Za-z_$][\w$]*(?:[([<]|(?:[?!]?\.|::|->)[A-Za-z_$#]))|^[(|>!]|^[\w$]{1,5}(?:,[\w$.]+[=:(]|\?\?|\|\|)|^(?:0x[\dA-Fa-f]+|\d+)[,;]$/;
const IDENTIFIER = /^[&*@:]?[A-Za-z_$]+[?!]?[,;:.)\]}]*$/;
/** Lexers have tokens too. Under these names, a quoted value needs no digit. */
const SURE_TOKEN_NAME = /key$|(?:api|access|auth|refresh|bearer|session|secret|private|bot|hub|lab)[_-]?token$/i;
const PLAIN_WORD =
  /^[a-z]+$|^[A-Z][A-Za-z]+$(?<!Str|String|Bytes|Type|Field|Input|Hash|Key|Secret|Password|Config|Options|Schema|Ref|Value)/;
const LINE_END = /[ \t]{0,8}(?:$|[\r\n#"]|\\[nr"])/y;

function isSecret(value: Value, evidence: Evidence, assignment: Assignment, text: string): boolean {
  const head = value.text.slice(0, 200);
  if (head.length < 3 || isStandIn(head) || NOT_A_VALUE.test(head) || VARIABLE_NAME.test(head)) return false;
  const random = head.length >= 12 && looksRandom(head) && !/[\s(]/.test(head);
  if (PATH.test(head) && (!random || head.includes('://') || evidence === 'random')) return false;
  const { name, lead, operator } = assignment;
  const isSetting =
    operator === '=' &&
    (isEnvironmentName(name) || name.startsWith('-') || (/[?&;]/.test(lead) && !name.includes('.')));
  // Keyword arguments look like settings too, but their expressions are plain names.
  const mayBeCode = !isSetting || /^[a-z_.]+(?:[([]|\.[A-Za-z_]+[,)]?$)|^\(/.test(head);
  if (value.quoted ? isProse(head, assignment) : mayBeCode && isCode(head, random)) return false;
  if (random || evidence === 'random') return random;
  if (evidence === 'token') {
    if (/\s/.test(head) || /^[\d.,_]*$/.test(head)) return false;
    if (isSetting || (value.quoted && SURE_TOKEN_NAME.test(name))) return head.length >= 6;
    return head.length >= 8 && /\d/.test(head) && (value.quoted || !/[,;)]/.test(text[value.end] ?? ''));
  }
  if (operator === ':' && !value.quoted && !/\d/.test(head)) return false;
  if (value.quoted || isSetting || !IDENTIFIER.test(head)) return true;
  // A plain word is a password in YAML or a properties file, and a variable or a type in code.
  if (!PLAIN_WORD.test(head) || name.toLowerCase().endsWith(head.toLowerCase())) return false;
  return operator === '=' || (operator.startsWith(':') && matchFrom(LINE_END, text, value.end) !== null);
}

function isCode(bare: string, random: boolean): boolean {
  return random ? /^[a-z]\w*\.[A-Z]\w*[a-z]{3}[A-Z][a-z]+$/.test(bare) : EXPRESSION.test(bare);
}

/** A label or message, or the code after a string that ends in "Password: ". */
function isProse(quoted: string, { operator }: Assignment): boolean {
  return (
    (/^[\s),;+\]}]/.test(quoted) && !looksRandom(quoted.split(/\s/, 1)[0]!)) ||
    (/^\p{Lu}\p{Ll}* [\p{L} ]/u.test(quoted) && operator !== '=')
  );
}

const SCHEME =
  /(?:[bfr]?\\{0,7}["'`])?(?:(?:Bearer|Basic|Token|Digest|Negotiate|NTLM|Bot|ApiKey|Api-Key|Key|OAuth|SSWS) {1,4})?/iy;
const CREDENTIAL = /[\w.~+/=:|-]*[\w=]/y;

function readAuthorization(text: string, at: number, found: Secret[]): number {
  const start = skip(SCHEME, text, at);
  const end = skip(CREDENTIAL, text, start);
  const credential = text.slice(start, Math.min(end, start + 200));
  if (isStandIn(credential) || NOT_A_VALUE.test(credential) || VARIABLE_NAME.test(credential)) return end;
  const hasScheme = textBefore(text, start, 1) === ' ' && start > at;
  const isCredential = hasScheme
    ? credential.length >= 8 || /\d/.test(credential)
    : credential.length >= 12 && looksRandom(credential);
  if (isCredential) found.push({ start, end, kind: 'authorization' });
  return end;
}

const COOKIE_START = /(?:\\{0,7}["'`])?(?=[\w.%-]{1,100}=[^\s=>])/y;
const COOKIES = /[^\r\n"'`\\]*/y;

function readCookies(text: string, at: number, found: Secret[]): number {
  const opening = matchFrom(COOKIE_START, text, at);
  if (!opening) return at;
  const start = at + opening[0].length;
  const end = skip(COOKIES, text, start);
  const first = text.slice(text.indexOf('=', start) + 1, end);
  if (first.includes('; ') || !isStandIn(first)) found.push({ start, end, kind: 'cookie' });
  return end;
}
