import { createHash } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { redactSecrets } from '../../parsers/redact.ts';
import { findBlockingSecret } from '../../parsers/secrets/blocking.ts';
import { corpus, corpusTest } from '../support/corpus.ts';
import { jsonLines } from './harness.ts';

const noise = (length, encoding = 'base64') =>
  createHash('shake256', { outputLength: length * 2 })
    .update(String(length))
    .digest(encoding)
    .replace(/[+/=]/g, '')
    .slice(0, length);
const base64url = (value) => Buffer.from(JSON.stringify(value)).toString('base64url');

const AWS_ID = 'AK' + 'IA' + noise(16).toUpperCase();
const AWS_SECRET = `${noise(20)}/${noise(19)}`;
const JWT = [base64url({ alg: 'HS256' }), base64url({ sub: 'dev' }), noise(43)].join('.');
const RANDOM = noise(24);

const TOKENS = [
  ['AWS access key', AWS_ID],
  ['AWS session token', 'IQoJb3Jp' + `Z2luX2VjEP//////////w${noise(200)}==`],
  ['Google API key', 'AI' + 'za' + noise(35)],
  ['Google OAuth token', 'ya' + '29.' + noise(80)],
  ['GitHub token', 'gh' + 'p_' + noise(36)],
  ['GitHub token', 'github' + `_pat_${noise(22)}_${noise(59)}`],
  ['GitLab token', 'gl' + 'pat-' + noise(20)],
  ['Slack token', 'xo' + 'xb-1234567890-1234567890-' + noise(24)],
  ['Anthropic API key', 'sk-' + 'ant-api03-' + noise(95)],
  ['OpenAI API key', 'sk-' + 'proj-' + noise(120)],
  ['OpenAI API key', 'sk-' + noise(48)],
  ['Stripe key', 'sk_' + 'live_' + noise(24)],
  ['npm token', 'np' + 'm_' + noise(36)],
  ['PyPI token', 'pypi-' + 'AgE' + noise(90)],
  ['Hugging Face token', 'h' + 'f_' + noise(34)],
  ['SendGrid key', 'S' + `G.${noise(22)}.${noise(43)}`],
  ['DigitalOcean token', 'dop' + '_v1_' + noise(64, 'hex')],
  ['Vault token', 'hv' + 's.' + noise(90)],
];

/** Text before the secret, the secret, and text after it. */
const PLACED = [
  ['cookie=', JWT, ' ok'],
  ['postgres://app:', 'hunter2', '@db:5432/app'],
  ['redis://:', 'p@ss!word', '@cache/0'],
  ['amqp://app:', 'ab/cd+ef9', '@queue'],
  ['{"url":"https:\\/\\/app:', 'hunter2', '@host\\/"}'],
  ['https://', noise(40, 'hex'), '@github.com/acme/app'],
  ['https://hooks.slack.com/services/', `T0123ABCD/B0123ABCD/${RANDOM}`, ' failed'],
  ['https://x.test/a?page=2&access_token=', 'abcdefgh', '&b=1'],
  ['https://x.blob.core.windows.net/c?sv=2024&sig=', `${RANDOM}%3D`, ''],
  ['curl -H "Authorization: Bearer ', 'opaquevalue', '" https://x.test'],
  ['{"authorization": "Basic ', 'dXNlcjpwdw==', '"}'],
  ['Proxy-Authorization: ', RANDOM, '\nHost: x'],
  ['use Bearer ', RANDOM, ' for it'],
  ['curl -H "X-Api-Key: ', RANDOM, '"'],
  ['Cookie: ', 'sid=abc; theme=dark', '\nHost: x'],
  ['curl -s -u admin:', 'hunter2', ' https://x.test'],
  ["curl \\\n  --user 'admin:", 'two words', "' https://x.test"],
  ['tool --password ', 'hunter2', ' --verbose'],
  ['tool --db-password=', 'swordfish', ' run'],
  ['["tool", "--token", "', RANDOM, '"]'],
  ['mysql -u root -p', 'hunter2', ' app'],
  ['sshpass -p ', 'hunter2', ' ssh host'],
  ['docker login -u dev -p ', 'hunter2', ' registry.test'],
  ['machine x.test login dev password ', 'hunter2', '\n'],
  ["CREATE USER app WITH PASSWORD '", 'hunter2', "';"],
  ['<password>', 'hunter2', '</password>'],
  ['export DB_PASSWORD=', 'swordfish', '\nPORT=1'],
  ['DB_PASS=', 'a;b&c,d', ' ./run'],
  ['DB_PASSWORD=', 'Summer.Rain(24)', '\n'],
  ['DB_PASSWORD=', '/x9Kq2mZ', '\n'],
  ['ADMIN_PASSWORD="', '<x9!kq#2', '"'],
  ["ADMIN_PASSWORD='", '$ecret1!', "'"],
  ['SECRET_KEY_BASE=', noise(64, 'hex'), ''],
  ['HEROKU_API_KEY=', '3f2b8c1e-9d4a-4e6f-8a7b-1c2d3e4f5a6b', ''],
  ['MAILER_KEY=', RANDOM, ''],
  ['GITHUB_TOKEN="', 'onlyletters', '"'],
  ['"A=1\\nAPI_KEY=', 'abc123def', '\\nB=2"'],
  ['//registry.test/:_authToken=', RANDOM, ''],
  ['db:\n  password: ', 'swordfish', '\n  port: 1'],
  ['db:\n  password: ', 'SwordFish', '\n  port: 1'],
  ['[db]\npassword = ', 'hunter2', '\n'],
  ['spring.datasource.password=', 'swordfish', '\n'],
  ['- name: DB_PASSWORD\n  value: "', 'swordfish', '"'],
  ['Server=db;Password=', 'swordfish', ';Pooling=true'],
  ['{"password": "', 'with \\"quotes\\" inside', '", "user": "dev"}'],
  ['{"body":"{\\"client_secret\\":\\"', 'swordfish', '\\",\\"a\\":1}"}'],
  ['{\\\\\\"apiKey\\\\\\": \\\\\\"', 'abc123def', '\\\\\\"}'],
  ['{"auths":{"x":{"auth":"', RANDOM, '"}}}'],
  ["const apiKey = '", 'abc123def', "';"],
  ['const password: string = "', 'correct horse battery', '";'],
  ['token := "', RANDOM, '"'],
  ["'password' => '", 'swordfish', "',"],
  ['os.environ["API_TOKEN"] = "', 'abc123def', '"'],
  ['connect(user="dev", password="', 'swordfish', '")'],
  ['aws configure set aws_secret_access_key ', AWS_SECRET, ''],
  ['AWS Secret Access Key [None]: ', AWS_SECRET, '\n'],
];

const ORDINARY = [
  'token = getToken()',
  'const token = await auth.getToken(user);',
  'password: string',
  'function login(user: string, password: string): void',
  'password: SecretStr\n',
  'password: Optional[str] = None',
  'self.password = password',
  'print(f"password={password!r}")',
  'connect(password=password, token=token)',
  'password = input("Password: ") + "x"',
  'if (password === "") return;',
  'max_tokens: 4096',
  '{"input_tokens": 12, "token_type": "bearer", "key": "name"}',
  "{ token: 'identifier', lastToken: 'open-paren' }",
  'apiKey: process.env.API_KEY,',
  'API_KEY=$API_KEY DB_PASSWORD="${DB_PASSWORD}" TOKEN=$(cat file)',
  'token: ${{ secrets.GITHUB_TOKEN }}',
  'API_KEY=<your key> TOKEN=your-token-here PASSWORD=********',
  'PASSWORD_FILE=/run/secrets/db PWD=/home/dev/app2',
  'private_key: ./keys/dev.pem',
  'private_key: ed25519.Ed25519PrivateKey,',
  '{"password": "Enter your password"}',
  'permissions:\n  id-token: write',
  "fetch(url, { credentials: 'include' })",
  'headers: { Authorization: `Bearer ${token}` }',
  'Bearer authentication needs a header',
  '--- PASS: TestLogin2 (0.01s)',
  't.tokenValue=o,t.index=1;e.password=n,e.user=r',
  'docker run -u 1000:1000 -p 8080:80 app && mkdir -p out',
  'mysql -u root -p app',
  'docker login --password-stdin; use the --password flag',
  'https://x.test:8080/a@b ssh://git@github.com/acme/app git@github.com:acme/app.git',
  'postgres://app:${PASSWORD}@db/app',
  'task-runner-configuration-v2 sk-learn-is-a-python-library disk_usage_threshold_percent_90',
  `commit ${noise(40, 'hex')} sha256:${noise(64, 'hex')} "integrity": "sha512-${noise(86)}=="`,
  'id: 3f2b8c1e-9d4a-4e6f-8a7b-1c2d3e4f5a6b cache_key: 3f2b8c1e-9d4a-4e6f-8a7b-1c2d3e4f5a6b',
  `ssh-ed25519 AAAAC3NzaC1lZDI1NTE5${noise(48)} dev@laptop`,
  `-----BEGIN CERTIFICATE-----\nMIIB${noise(60)}\n-----END CERTIFICATE-----`,
  `if (pem.startsWith('-----BEGIN PRIVATE` + ` KEY-----')) {\n  return pem.endsWith('-----END PRIVATE KEY-----');\n}`,
];

describe('tokens', () => {
  test.each(TOKENS)('%s is redacted wherever it stands, and blocks a prompt', (name, token) => {
    const marker = `[redacted:${name.toLowerCase().replaceAll(' ', '-')}]`;
    for (const frame of ['#', 'use #.', 'X=#\n', '"a\\n#\\n"', '?a%3D#&b', '\u001b[32m#\u001b[0m', 'é#é', 'my_key_#']) {
      expect(redactSecrets(frame.replace('#', token))).toBe(frame.replace('#', marker));
    }
    expect(findBlockingSecret(`deploy with ${token} please`)).toBe(name);
  });

  test('an AWS secret key is known by its name or by the access key beside it', () => {
    expect(redactSecrets(`${AWS_ID},${AWS_SECRET}`)).toBe('[redacted:aws-access-key],[redacted:aws-secret-key]');
    expect(findBlockingSecret(`aws_secret_access_key = ${AWS_SECRET}`)).toBe('AWS secret key');
  });

  test('Azure keys block a prompt', () => {
    expect(findBlockingSecret(`AccountName=a;AccountKey=${noise(86)}==;EndpointSuffix=x`)).toBe('Azure key');
    expect(findBlockingSecret(`AZURE_CLIENT_SECRET=abc8Q~${noise(34)}`)).toBe('Azure client secret');
  });

  test('placeholders and lower-severity matches do not block, or hide a key that does', () => {
    const harmless = `${'AK' + 'IAIOSFODNN7EXAMPLE'} ${'gh' + 'p_' + 'x'.repeat(36)} ${JWT} PASSWORD=hunter2`;
    expect(findBlockingSecret(harmless)).toBeNull();
    expect(findBlockingSecret(`${harmless} ${AWS_ID}`)).toBe('AWS access key');
  });
});

describe('private keys', () => {
  const armour = (label, body) => `-----BEGIN ${label}-----\n${body.join('\n')}\n-----END ${label}-----`;
  const KEYS = {
    'PKCS #1': armour('RSA PRIVATE KEY', ['MIIEow' + `IBAAKCAQEA+/${noise(46)}`, noise(64), `${noise(11)}=`]),
    encrypted: armour('RSA PRIVATE KEY', [
      'Proc-Type: 4,ENCRYPTED',
      `DEK-Info: AES-128-CBC,${noise(32, 'hex').toUpperCase()}`,
      '',
      noise(64),
      noise(24),
    ]),
    Ed25519: armour('PRIVATE KEY', ['MC4CAQAw' + `BQYDK2VwBCIEI${noise(43)}`]),
    OpenSSH: armour('OPENSSH PRIVATE KEY', [
      'b3BlbnNzaC1r' + 'ZXktdjEAAAAABG5vbmUAAAAEbm9uZQAAAAAAAAAB',
      noise(70),
      noise(18),
    ]),
    PGP: armour('PGP PRIVATE KEY BLOCK', ['Version: 2', '', noise(64), noise(63), '=Ab3d']),
    PuTTY: `Private-Lines: 2\n${noise(64)}\n${noise(44)}\nPrivate-MAC: ${noise(64, 'hex')}`,
  };
  const SHOWN = {
    plain: (lines) => lines.join('\n'),
    CRLF: (lines) => lines.join('\r\n'),
    'on one line': (lines) => lines.join(' '),
    'in JSON': (lines) => JSON.stringify(lines.join('\n')),
    'in JSON twice': (lines) => JSON.stringify(JSON.stringify(lines.join('\n'))),
    numbered: (lines) => lines.map((line, index) => `    ${index + 1}→${line}`).join('\n'),
    'in a diff': (lines) => lines.map((line) => `-${line}`).join('\n'),
    'from grep': (lines) => lines.map((line, index) => `deploy/keys/id.pem:${index}:${line}`).join('\n'),
  };

  test.each(Object.entries(KEYS))('no line of a %s key survives, with either marker missing', (_, key) => {
    const lines = key.trim().split('\n');
    const body = lines.filter((line) => /^[\w+/=]{8,}$/.test(line));
    for (const [how, show] of Object.entries(SHOWN)) {
      for (const kept of [lines, lines.slice(1), lines.slice(0, -1)]) {
        const text = `before: ${show(kept)}\n\nthen the log goes on`;
        const redacted = redactSecrets(text);
        expect(
          body.filter((line) => redacted.includes(line.slice(-8))),
          how,
        ).toEqual([]);
        expect(redacted, how).toMatch(/^before: .*\[redacted:private-key\].*then the log goes on$/s);
        expect(findBlockingSecret(text), how).toBe('private key');
      }
    }
  });

  test('a key is recognised with both markers missing, and in base64', () => {
    const key = KEYS['PKCS #1'];
    expect(redactSecrets(key.trim().split('\n').slice(1, -1).join('\n'))).toBe('[redacted:private-key]');
    expect(redactSecrets(`tls.crt ${btoa(key)} end`)).toBe('tls.crt [redacted:private-key] end');
  });

  test('a key with an elided body does not block', () => {
    expect(findBlockingSecret(armour('RSA PRIVATE KEY', ['MIIEow...']))).toBeNull();
  });
});

test.each(PLACED)('only the secret goes from %j', (before, secret, after) => {
  const redacted = redactSecrets(before + secret + after);
  expect(redacted.replace(/\[redacted:[a-z-]+\]/, '#')).toBe(`${before}#${after}`);
  expect(redactSecrets(redacted)).toBe(redacted);
});

test.each(ORDINARY)('%j is left alone', (text) => {
  expect(redactSecrets(text)).toBe(text);
});

test('a second run changes nothing', () => {
  const pieces = [...PLACED.flat(), ...TOKENS.map(([, token]) => token), ...ORDINARY, ...'"\'\\\n :=@;'];
  const texts = fc.array(fc.constantFrom(...pieces), { maxLength: 8 }).map((parts) => redactSecrets(parts.join('')));
  fc.assert(
    fc.property(texts, (once) => redactSecrets(once) === once),
    { seed: 7, numRuns: 5000 },
  );
});

// Quadratic work on this much text would take minutes, and a stack-hungry pattern would throw.
test.each([
  ['', 'a'],
  ['', 'sk-'],
  ['', 'eyJabcdefgh'],
  ['', 'password=('],
  ['', 'password="'],
  ['password="', '\\'],
  ['', 'a://b:'],
  ['', 'Cookie:a=$b'],
  ['', ' --token a'],
  ['', 'curl -u a'],
  ['', '-----BEGIN PRIVATE' + ' KEY-----'],
  ['-----BEGIN PRIVATE' + ' KEY-----', 'aB3'],
  ['gh' + 'p_', 'a'],
])('a secret is still found after %j and megabytes of %j', (start, unit) => {
  const size = unit.length <= 3 ? 12_000_000 : 1_000_000;
  const redacted = redactSecrets(`${start}${unit.repeat(size / unit.length)}\n${AWS_ID}`);
  expect(redacted.slice(-30)).toMatch(/\[redacted:[a-z-]+\]$/);
});

corpusTest('real transcripts lose only what is written as a password', () => {
  const changed = new Set();
  const visit = (value) => {
    if (typeof value === 'object' && value) return Object.values(value).forEach(visit);
    if (typeof value !== 'string') return;
    for (const [marker] of redactSecrets(value).matchAll(/.{0,11}\[redacted:[a-z-]+\]/g)) changed.add(marker);
  };
  const files = readdirSync(corpus, { recursive: true }).filter((file) => /^public.*\.jsonl$/.test(file));
  for (const file of files) visit(jsonLines(readFileSync(join(corpus, file), 'utf8')));
  expect([...changed]).toEqual(['Password: "[redacted:password]']);
});
