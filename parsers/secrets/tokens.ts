/** Secrets that their own shape gives away. formats.ts lists all but the few that need code of their own. */
import { AMBIGUOUS, BASE64, DISTINCTIVE, DOUBTFUL, INFIXED, type TokenFormat } from './formats.ts';
import { bodyEnd, privateKey } from './private-keys.ts';
import { looksGenerated, looksRandom, matchFrom, type Rule, type Secret, skip, textBefore } from './scan.ts';

const WORD = /[\w-]*/y;
/** A token starts a word, or follows an escape: `\n`, `\u0022`, `%3D` or a colour code. */
const BOUNDARY = /(?<![A-Za-z\d])|(?<=\\[nrt]|\\u[\da-f]{4}|%[\dA-F]{2}|\[[\d;]{0,16}m)/y;
const STARTS_ALONE = /(?<![\w+/.-])|(?<=\\[nrt]|(?:^|\n)[+-])/y;
const ENDS_ALONE = /(?![\w+/(-]|\.\w)/y;

const AWS_ACCESS_KEY = /(?!A{6})[A-Z\d]{16}(?![A-Za-z\d])/;
const AWS_SECRET_KEY = /(?<![A-Za-z\d+/])[A-Za-z\d+/]{40}(?![A-Za-z\d+/=])/g;
const AWS_PAIR_DISTANCE = 200;
const JWT_REST = /[\w.-]*[\w-]/y;

/** How OpenSSH, PKCS #8 and SEC 1 bodies start, and a whole PEM file in base64, as Kubernetes keeps it. */
const KEY_BODIES: [prefixes: string, body: RegExp][] = [
  ['b3BlbnNzaC1rZXktdjE MHcCAQEEI MIGHAgEAMBMG MC4CAQAwBQYDK2V', /(?:)/],
  ['MII', /[\w+/]{3}IBA(?:AK[BC]|DANBgkq)/],
  ['LS0tLS1CRUdJTiB', /SU0EgUFJJVkFU|QUklWQVRF|FQyBQUklWQVRF|PUEVOU1NIIFBS/],
];

/** Takes a token's start and the end of its shortest body, and returns where it ends. */
type TokenReader = (text: string, start: number, bodyTo: number, found: Secret[]) => number;

function prefixRules(prefixes: string, body: RegExp, readToken: TokenReader): Rule[] {
  let sticky: RegExp | undefined;
  return prefixes.split(' ').map((prefix) => ({
    cues: [prefix],
    read(text, at, found) {
      const start = at - prefix.length;
      BOUNDARY.lastIndex = start;
      sticky ??= new RegExp(body.source, 'y');
      sticky.lastIndex = at;
      return BOUNDARY.test(text) && sticky.test(text) ? readToken(text, start, sticky.lastIndex, found) : at;
    },
  }));
}

function token(name: string, start: number, end: number): Secret {
  return { start, end, kind: name.toLowerCase().replace(/^1/, 'one').replaceAll(' ', '-'), name };
}

function formatRules([name, prefixes, body, tail = WORD]: TokenFormat, isAmbiguous: boolean): Rule[] {
  return prefixRules(prefixes, body, (text, start, bodyTo, found) => {
    const end = skip(tail, text, bodyTo);
    if (!isAmbiguous || looksRandom(text.slice(start, end))) found.push(token(name, start, end));
    return end;
  });
}

function doubtfulRules([name, prefixes, body]: TokenFormat): Rule[] {
  return prefixRules(prefixes, body, (text, start, end, found) => {
    const isAlone = matchFrom(STARTS_ALONE, text, start) && matchFrom(ENDS_ALONE, text, end);
    if (isAlone && looksGenerated(text.slice(Math.max(start, end - 32), end).replace(/^[a-z]+[_-]/, '')))
      found.push({ ...token(name, start, end), name: undefined });
    return end;
  });
}

function infixRule([name, before, infix, after]: (typeof INFIXED)[number]): Rule {
  const lead = new RegExp(`(?<=(?:${BOUNDARY.source})(${before.source}))`, 'y');
  const rest = new RegExp(`${after.source}(?![A-Za-z\\d])`, 'y');
  return {
    cues: [infix],
    read(text, at, found) {
      const infixAt = at - infix.length;
      const ending = matchFrom(rest, text, at);
      const opening = ending && matchFrom(lead, text, infixAt)?.[1];
      if (opening) found.push(token(name, infixAt - opening.length, at + ending[0].length));
      return at;
    },
  };
}

const readKeyBody: TokenReader = (text, start, _, found) => {
  const end = Math.max(skip(BASE64, text, start), bodyEnd(text, start));
  found.push(privateKey(start, end));
  return end;
};

const readJwt: TokenReader = (text, start, bodyTo, found) => {
  const end = skip(JWT_REST, text, bodyTo);
  if (text.slice(start, end).split('.', 2)[1]?.length) found.push({ start, end, kind: 'jwt' });
  return end;
};

/** A secret key has no prefix. It is known by a name, or by the access key beside it as in the console's CSV. */
const readAwsAccessKey: TokenReader = (text, start, bodyTo, found) => {
  const end = skip(WORD, text, bodyTo);
  found.push(token('AWS access key', start, end));
  const from = start - textBefore(text, start, AWS_PAIR_DISTANCE).length;
  for (const match of text.slice(from, start + AWS_PAIR_DISTANCE).matchAll(AWS_SECRET_KEY)) {
    if (isAwsSecretKey(match[0])) found.push(awsSecretKey(from + match.index));
  }
  return end;
};

export function isAwsSecretKey(value: string): boolean {
  return /^[A-Za-z\d+/]{40}$/.test(value) && /[A-Z]/.test(value) && looksRandom(value);
}

export function awsSecretKey(start: number): Secret {
  return token('AWS secret key', start, start + 40);
}

export function tokenRules(): Rule[] {
  return [
    ...prefixRules('AKIA ASIA ABIA ACCA', AWS_ACCESS_KEY, readAwsAccessKey),
    ...DISTINCTIVE.flatMap((format) => formatRules(format, false)),
    ...AMBIGUOUS.flatMap((format) => formatRules(format, true)),
    ...DOUBTFUL.flatMap(doubtfulRules),
    ...INFIXED.map(infixRule),
    ...prefixRules('eyJ', /[\w-]{8}/, readJwt),
    ...KEY_BODIES.flatMap(([prefixes, body]) => prefixRules(prefixes, body, readKeyBody)),
  ];
}
