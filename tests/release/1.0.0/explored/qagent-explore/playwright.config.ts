import { defineConfig } from '@playwright/test';
import { retries } from './support/retries';

// The browser's settings and the time-outs come from qagent.json, through support/settings.ts.
export default defineConfig({
  testDir: '.',
  globalSetup: './support/setup.ts',
  fullyParallel: true,
  forbidOnly: !!process.env.CI,
  retries,
  reporter: 'list',
  use: {
    baseURL: process.env.QAGENT_APP_URL,
    launchOptions: { executablePath: process.env.QAGENT_BROWSER_PATH || undefined },
    // A trace would hold every secret that was typed.
    trace: 'off',
  },
});
