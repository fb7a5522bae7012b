import { defineConfig } from 'vitest/config';
import base from '../../vitest.config.ts';

// What npm needs to reach the developer's registry, without what `npm run` added about this checkout.
const npmEnv = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/^npm_(package|lifecycle|command|config_(local_)?prefix)/.test(name)),
);

export default defineConfig({
  ...base,
  test: {
    ...base.test,
    include: ['test/real/**/*.test.ts'],
    exclude: ['**/node_modules/**'],
    env: { SESSIONTAIL_TEST_NPM_ENV: JSON.stringify(npmEnv) },
    fileParallelism: false,
    testTimeout: 300_000,
  },
});
