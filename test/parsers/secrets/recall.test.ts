import { expect, test } from 'vitest';
import { clean } from '../../../parsers/clean.ts';
import { fingerprintOf } from '../../../parsers/fingerprints.ts';
import { createRedactor } from '../../../parsers/patterns.ts';
import { redactSecrets } from '../../../parsers/redact.ts';
import { findBlockingSecret } from '../../../parsers/secrets/blocking.ts';
import { plain } from '../../../machine/plain.ts';
import { dice } from '../../support/dice.ts';
import { cleaned, fill, leaks, madeUpSecrets } from './made-up.ts';

const roll = dice(42);
const made = (template) => fill(template, roll).text;
const CASES = madeUpSecrets(1).map((each) => ({ ...each, redacted: cleaned(each, clean, redactSecrets) }));
const missed = (cases) => cases.filter((each) => leaks(each, each.redacted));
const inGroup = (pattern) => CASES.filter(({ group }) => pattern.test(group));

test('more than nine in ten of the made-up secrets are removed', () => {
  expect(CASES.filter((each) => !leaks(each, each.text))).toEqual([]);
  expect(missed(CASES).length / CASES.length).toBeLessThan(0.1);
});

// A short token can look like a word by chance.
test('each token format is removed with no name beside it, in at least two of three places', () => {
  const kinds = missed(inGroup(/a shape, bare/)).map(({ kind }) => kind);
  expect(kinds.filter((kind, at) => kinds.indexOf(kind) !== at)).toEqual([]);
});

test('secret managers, credential files, arguments, named tokens and coloured output leak nothing', () => {
  expect(missed(inGroup(/managers|files|arguments|a shape, named|colour/))).toEqual([]);
});

test('the text around a secret stays, and a second run changes nothing', () => {
  // These go as a whole.
  const whole = /secretsmanager, JSON|Kubernetes manifest|kubeconfig|service account|SSH key/;
  for (const each of inGroup(/managers|files|arguments/)) {
    const { kind, kept, redacted } = each;
    if (!whole.test(kind)) expect(redacted.split(/\[redacted:[a-z-]+\]/), kind).toEqual(kept);
    expect(cleaned({ ...each, text: redacted }, clean, redactSecrets), kind).toBe(redacted);
  }
});

test.each(['AWS_BEARER_TOKEN_BEDROCK', 'TF_TOKEN_app_terraform_io'])('%s holds a secret whatever its shape', (name) => {
  expect(redactSecrets(`${name}=${made('{a48}')}`)).toBe(`${name}=[redacted:secret]`);
});

test.each([
  '\u001b[01;31m\u001b[K',
  '\u001b[38:5:196m',
  '\u001b(B\u001b[m',
  '\u001b]8;;https://x.test\u0007',
  '\\u001b[0m',
  '\r',
  '\0',
  '\u200b',
  '\u202c',
])('%j anywhere in a secret, its name or a pattern of the user hides nothing', (hidden) => {
  const scrubbed = made('{a12}');
  const redact = createRedactor(['CUST-\\d{6}'], { scrubbed: [fingerprintOf(scrubbed, 'salt')] });
  for (const [before, secret] of [
    ['see ', made('ghp_{a36}')],
    ['"password": "', made('{a12}')],
    ['for ', 'CUST-493817'],
    ['is ', scrubbed],
  ]) {
    const text = `${before}${secret}" end`;
    for (let at = 1; at < text.length; at++) {
      const shown = plain(redact(text.slice(0, at) + hidden + text.slice(at)).replace(hidden, ''));
      expect(shown.replace(/\[redacted:[a-z-]+\]/, '#')).toBe(`${before}#" end`);
    }
  }
});

test('a colour code separates a token from the word before it, and makes no secret of a plain value', () => {
  expect(redactSecrets(made('INFO\u001b[0mghp_{a36}'))).toBe('INFO\u001b[0m[redacted:github-token]');
  const log = '{ token: \u001b[90mundefined\u001b[39m, password: \u001b[1mnull\u001b[22m }';
  expect(redactSecrets(log)).toBe(log);
});

test('a distinctive format blocks a prompt, and a doubtful one is only redacted', () => {
  expect(findBlockingSecret(made('use PMAK-{h24}-{h34}'))).toBe('Postman key');
  expect(findBlockingSecret(made('use {a14}.atlasv1.{a67}'))).toBe('Terraform token');
  expect(findBlockingSecret(made('use key-{h32}'))).toBeNull();
});

test.each([
  'kind: ConfigMap\ndata:\n  mode: fast\n---\nkind: Secret\nmetadata:\n  name: db\n---\ndata:\n  a: visible',
  'data:\n  mode: fast\nrefs:\n- kind: Secret\n  name: tls',
  'kind: SecretStore\ndata:\n  mode: fast',
  'kind: Secret\ndata:\n  dsn: {{ .Values.dsn | b64enc }}',
  '{"a":{"sensitive":false,"value":"visible"},"b":{"sensitive":true},"c":{"value":"visible"}}',
  '{"Type": "String", "Value": "visible"}',
  'SecretString: JSON.stringify(value), SecretString=payload',
  '{"kty": "oct", "k": encode(key)}',
  'kubectl describe secret default-token-x7k2p; secretName: web-tls-7d9f8c6b5',
  'the password is base64 encoded, and the token is sha256 of it',
  'run vault login first; then cargo login again; curl the http -a flag; zip -r a.zip b; mysql -P 3306',
  'echo done | tee log; echo "$PASS" | sudo -S ls; gh secret set A --body "$A"',
  'TOKEN_ADDRESS=0x{h40} SECRET_ARN=arn:aws:x:{d12} token_hash: {h64} ACCESS_KEY_PATH=/a/{h12}',
  '{"key": "{u}", "rowKey": "{h32}", "key": "toolu_01{a22}"} public key {a44}',
  'rnd_generateRandomNumberBetweenBounds s.someVeryLongPropertyNames test_api-{h8} cache-key-{h32}',
  'AGFzbQ{b60}/EAAC{a120}/SK{h32}+{b20}',
])('%j is left alone', (template) => {
  const text = made(template);
  expect(redactSecrets(text)).toBe(text);
});

test.each([
  ['TOKEN=$(gh auth token) ./list.sh', 'shop-api\n'],
  ['vault kv get -field=dsn kv/db', 'No value found at kv/data/db\n'],
  ['kubectl get secrets -o name', 'secret/db-login\n'],
  ['echo "$TOKEN_FILE"', '/run/token\n'],
  ['grep -rl "op read" .', 'deploy.sh\n'],
])('the output of %j stays', (command, text) => {
  expect(cleaned({ command, text }, clean, redactSecrets)).toBe(text);
});

test('a secret that a command printed is removed from the output of the script that ran it', () => {
  const input = 'const r = await tools.exec_command({cmd: "op read op://shop/db/dsn"}); text(r.output);';
  expect(clean({ action: 'other', input, output: made('{a12}\n') }, redactSecrets).output).toBe('[redacted:secret]\n');
});

// Were a rule to read on to the end from each of its cues, this would take minutes.
test.each([
  '"sensitive":true,"value":{"',
  '"kind":"Secret"}',
  'kind: Secret\ndata:\n a: b\n',
  'a\u001b[m',
  'mysql -p"',
  'echo "',
  '<key>',
])('a secret is still found after half a megabyte of %j', (unit) => {
  const token = made('ghp_{a36}');
  expect(redactSecrets(`${unit.repeat(500_000 / unit.length)}\n${token}`).slice(-100)).not.toContain(token);
});
