/** Secrets that their own shape gives away. */
import { bodyEnd, privateKey } from './private-keys.ts';
import { looksRandom, matchFrom, type Secret, skip, textBefore } from './scan.ts';

interface Shape {
  name: string;
  /** The prefix and the shortest body. It has no capturing group. */
  head: RegExp;
  /** The rest of the token. Default: letters, digits, `_` and `-`. */
  tail?: RegExp;
  /** The prefix also starts ordinary names, so the body must look generated. */
  ambiguous?: true;
}

const WORD = /[\w-]*/y;
const DOTTED = /[\w.-]*[\w-]/y;
const BASE64 = /[\w+/=-]*/y;

const AWS_ACCESS_KEY = 'AWS access key';
const PRIVATE_KEY = 'private key';
const JWT = 'JWT';

const SHAPES: Shape[] = [
  { name: AWS_ACCESS_KEY, head: /(?:AKIA|ASIA|ABIA|ACCA)(?!A{6})[A-Z\d]{16}(?![A-Za-z\d])/ },
  { name: 'AWS session token', head: /(?:IQoJb3JpZ2lu|FwoGZXIvYXdz|ABSKQmVkcm9j)[\w+/]{8}/, tail: BASE64 },
  { name: 'Google API key', head: /AIza[\w-]{35}/ },
  { name: 'Google OAuth token', head: /ya29\.[\w.-]{20}|GOCSPX-[\w-]{20}/, tail: DOTTED },
  { name: 'GitHub token', head: /gh[pousr]_[A-Za-z\d]{20}|github_pat_\w{22}/ },
  { name: 'GitLab token', head: /gl(?:pat|ptt|dt|rt|cbt|oas|soat|agent)-[\w-]{20}/, tail: DOTTED },
  { name: 'Slack token', head: /xox[abcdeoprs]-\d[\w-]{14}|xapp-\d-[\w-]{16}/ },
  { name: 'Anthropic API key', head: /sk-ant-[a-z]{3,5}\d\d-[\w-]{16}/ },
  { name: 'Anthropic API key', head: /sk-ant-[\w-]{16}/, ambiguous: true },
  { name: 'OpenRouter API key', head: /sk-or-v1-\w{32}/ },
  { name: 'OpenAI API key', head: /sk-(?:proj|svcacct|admin)-[\w-]{20}|sk-[A-Za-z\d]{32}/ },
  { name: 'API key', head: /sk[-_][\w-]{20}/, ambiguous: true },
  { name: 'Stripe key', head: /[sr]k_(?:live|test)_[A-Za-z\d]{16}|whsec_[A-Za-z\d]{24}/ },
  { name: 'npm token', head: /npm_[A-Za-z\d]{36}/ },
  { name: 'PyPI token', head: /pypi-AgE[\w-]{40}/ },
  { name: 'RubyGems key', head: /rubygems_[\da-f]{48}/ },
  { name: 'Hugging Face token', head: /hf_[A-Za-z\d]{30}/ },
  { name: 'Groq API key', head: /gsk_[A-Za-z\d]{40}/ },
  { name: 'xAI API key', head: /xai-[A-Za-z\d]{40}/ },
  { name: 'Perplexity API key', head: /pplx-[A-Za-z\d]{40}/ },
  { name: 'Replicate token', head: /r8_[A-Za-z\d]{37}/ },
  { name: 'SendGrid key', head: /SG\.[\w-]{22}\.[\w-]{40}/ },
  { name: 'DigitalOcean token', head: /do[opr]_v1_[\da-f]{64}/ },
  { name: 'Docker token', head: /dckr_[po]at_[\w-]{20}/ },
  { name: 'Shopify token', head: /shp(?:at|ca|pa|ss)_[\da-fA-F]{32}/ },
  { name: 'Databricks token', head: /dapi[\da-f]{32}/ },
  { name: 'Vault token', head: /hv[sb]\.[\w-]{24}/, ambiguous: true },
  { name: 'Doppler token', head: /dp\.(?:pt|st|sa|ct)\.[\w.-]{40}/, tail: DOTTED },
  { name: 'Linear API key', head: /lin_api_[A-Za-z\d]{40}/ },
  { name: 'Notion token', head: /ntn_[A-Za-z\d]{40}/ },
  { name: 'Atlassian token', head: /ATATT3[\w-]{20}/, tail: BASE64 },
  { name: 'Grafana token', head: /glsa_\w{32}|glc_eyJ\w{20}/, tail: BASE64 },
  { name: 'Sentry token', head: /sntry[su]_\w{30}/, tail: BASE64 },
  { name: 'Supabase key', head: /sbp_[\da-f]{40}|sb_secret_[\w-]{20}/ },
  { name: 'Tailscale key', head: /tskey-[a-z]{3,8}-[\w-]{20}/ },
  { name: 'age secret key', head: /AGE-SECRET-KEY-1[A-Z\d]{58}/ },
  { name: JWT, head: /eyJ[\w-]{8}/, tail: DOTTED },
  // How OpenSSH, PKCS #1, PKCS #8 and SEC 1 bodies start, for a key that has lost both markers.
  {
    name: PRIVATE_KEY,
    head: /b3BlbnNzaC1rZXktdjE|MII[\w+/]{3}IBA(?:AK[BC]|DANBgkq)|MHcCAQEEI|MIGHAgEAMBMG|MC4CAQAwBQYDK2V/,
  },
  // A whole PEM file in base64, as Kubernetes keeps it.
  { name: PRIVATE_KEY, head: /LS0tLS1CRUdJTiB(?:SU0EgUFJJVkFU|QUklWQVRF|FQyBQUklWQVRF|PUEVOU1NIIFBS)/ },
];

/** Matches up to a head. Within a run, one can only follow punctuation or the end of an escape. */
const BEFORE_HEAD = new RegExp(`(?:^.{0,5}?|[_.-])(?=${SHAPES.map(({ head }) => head.source).join('|')})`, 'g');
/** Where two shapes match, the unambiguous one decides. */
const EXACT_HEADS = SHAPES.toSorted((a, b) => Number(a.ambiguous ?? false) - Number(b.ambiguous ?? false)).map(
  (shape) => ({ shape, head: new RegExp(shape.head.source, 'y') }),
);

/** A token starts a word, or follows an escape: `\n`, `\u0022`, `%3D` or a colour code. */
const BOUNDARY = /(?<![A-Za-z\d])|(?<=\\[nrt]|\\u[\da-f]{4}|%[\dA-F]{2}|\[[\d;]{0,16}m)/y;
const AWS_SECRET_KEY = /(?<![A-Za-z\d+/])[A-Za-z\d+/]{40}(?![A-Za-z\d+/=])/g;
const AWS_PAIR_DISTANCE = 200;

const SHORTEST_TOKEN = 20;
const IS_TOKEN_CHARACTER = new Uint8Array(128).map((_, code) => Number(/[\w.-]/.test(String.fromCharCode(code))));

/** How the base64 shapes start whose first 20 characters can hold a `+` or `/`, and so make no run. */
const BASE64_START = /[MIF](?:II...IBA|HcCAQEE|QoJb3Jp|woGZXIv)/g;
const SHORTEST_BASE64 = 60;

export function findTokens(text: string, found: Secret[]): void {
  searchRuns(text, found);
  if (text.length < SHORTEST_BASE64) return;
  for (let match = matchFrom(BASE64_START, text, 0); match;) {
    match = matchFrom(BASE64_START, text, readToken(text, match.index, found));
  }
}

/** A token holds a run of 20 token characters. Probing backwards from where one would end skips most text. */
function searchRuns(text: string, found: Secret[]): void {
  let start = 0;
  while (start + SHORTEST_TOKEN <= text.length) {
    let at = start + SHORTEST_TOKEN - 1;
    while (at >= start && isTokenCharacter(text, at)) at--;
    if (at >= start) {
      start = at + 1;
      continue;
    }
    let end = start + SHORTEST_TOKEN;
    while (end < text.length && isTokenCharacter(text, end)) end++;
    start = searchRun(text, start, end, found);
  }
}

function isTokenCharacter(text: string, index: number): boolean {
  const code = text.charCodeAt(index);
  return code < 128 && IS_TOKEN_CHARACTER[code] === 1;
}

/** Returns where to go on from, which is past the run if a token is. */
function searchRun(text: string, runStart: number, runEnd: number, found: Secret[]): number {
  const run = text.slice(runStart, runEnd);
  let done = runStart;
  for (let match = matchFrom(BEFORE_HEAD, run, 0); match; match = matchFrom(BEFORE_HEAD, run, done - runStart)) {
    const start = runStart + match.index + match[0].length;
    done = readToken(text, start, found);
  }
  return Math.max(done, runEnd);
}

/** Returns where to go on from. */
function readToken(text: string, start: number, found: Secret[]): number {
  const exact = matchFrom(BOUNDARY, text, start) && EXACT_HEADS.find(({ head }) => skip(head, text, start) > start);
  if (!exact) return start + 1;
  const { name, tail = WORD, ambiguous } = exact.shape;
  if (name === PRIVATE_KEY) {
    const end = Math.max(skip(BASE64, text, start), bodyEnd(text, start));
    found.push(privateKey(start, end));
    return end;
  }
  const end = skip(tail, text, skip(exact.head, text, start));
  const token = text.slice(start, end);
  if (name === JWT) {
    if (token.split('.', 2)[1]?.length) found.push({ start, end, kind: 'jwt' });
  } else if (!ambiguous || looksRandom(token)) {
    found.push({ start, end, kind: name.toLowerCase().replaceAll(' ', '-'), name });
    if (name === AWS_ACCESS_KEY) findAwsSecretKeys(text, start, found);
  }
  return end;
}

/** A secret key has no prefix. It is known by a name, or by the access key beside it as in the console's CSV. */
function findAwsSecretKeys(text: string, accessKeyStart: number, found: Secret[]): void {
  const from = accessKeyStart - textBefore(text, accessKeyStart, AWS_PAIR_DISTANCE).length;
  for (const match of text.slice(from, accessKeyStart + AWS_PAIR_DISTANCE).matchAll(AWS_SECRET_KEY)) {
    const start = from + match.index;
    if (isAwsSecretKey(match[0])) found.push(awsSecretKey(start));
  }
}

export function isAwsSecretKey(value: string): boolean {
  return /^[A-Za-z\d+/]{40}$/.test(value) && /[A-Z]/.test(value) && looksRandom(value);
}

export function awsSecretKey(start: number): Secret {
  return { start, end: start + 40, kind: 'aws-secret-key', name: 'AWS secret key' };
}
