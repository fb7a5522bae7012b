import { defineConfig } from 'vitest/config';

export default defineConfig({
  define: { VERSION: JSON.stringify(process.env.npm_package_version ?? '0.0.0') },
  test: {
    include: ['test/**/*.test.ts'],
    exclude: ['test/real/**'],
    setupFiles: ['test/support/isolate.ts'],
    pool: 'forks',
    testTimeout: 90_000,
    hookTimeout: 90_000,
    expect: { poll: { timeout: 45_000, interval: 25 } },
  },
});
