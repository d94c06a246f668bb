// Written by `qagent compile`. The `globalSetup`: waits for the app, and runs the hooks before and after the run.
import { type FullConfig, request } from '@playwright/test';
import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as pause } from 'node:timers/promises';
import { runCommand, startable } from './api-steps';
import { CouldNotTest, env, projectFolder, redact } from './env';
import { onlyExcused } from './quarantine';
import { settings } from './settings';

const { hooks, timeouts } = settings;
const isLocal = ({ hostname }: URL) => /^(127(\.\d+){3}|0\.0\.0\.0|\[::1?\]|(.+\.)?localhost)$/.test(hostname);

/** Any answer but a gateway's shows that the app is up. */
async function whyDown(url: URL, config: FullConfig): Promise<string | undefined> {
  // The browser judges the certificate. This only asks whether anything answers, and so sends no secret over TLS.
  const api = await request.newContext({ ignoreHTTPSErrors: true, proxy: config.projects[0]?.use.proxy });
  const headers = url.protocol === 'http:' ? settings.headers : {};
  const cause = await api.get(url.origin + url.pathname, { headers, maxRedirects: 0, timeout: 10_000 }).then(
    (reply) => ([502, 503, 504].includes(reply.status()) ? `it answers ${reply.status()}` : undefined),
    (error) => error.message.split('\n')[0],
  );
  await api.dispose();
  return cause && redact(`the app at ${url.origin} is down: ${cause}`);
}

async function requireApp(url: URL, config: FullConfig): Promise<void> {
  const patience = isLocal(url) ? 0 : timeouts.app;
  let down = await whyDown(url, config);
  if (down && patience) console.log(`Waiting up to ${patience / 1000}s (timeouts.app), because ${down}`);
  for (const deadline = Date.now() + patience; down && Date.now() < deadline; down = await whyDown(url, config)) {
    await pause(Math.min(1000, deadline - Date.now()));
  }
  if (down) throw new CouldNotTest(down + (patience ? `, and it did not come up in ${patience / 1000}s (timeouts.app)` : ''));
}

async function runHook(name: 'before' | 'after'): Promise<void> {
  if (!hooks[name].length) return;
  await runCommand(hooks[name], timeouts.flow).catch((error) => {
    throw new CouldNotTest(`hooks.${name} failed: ${error.message}`);
  });
}

export default async function setup(config: FullConfig) {
  // `qagent test` has done all this itself.
  if (process.env.QAGENT_SETTINGS) return;
  // A hook inherits the environment and may print it. Reading a secret is what gets it redacted.
  for (const [name, value] of Object.entries(process.env)) if (value && value.length >= 4) env(name);
  const url = process.env.QAGENT_APP_URL && new URL(process.env.QAGENT_APP_URL);
  if (url && (!isLocal(url) || hooks.before.length)) await requireApp(url, config);

  const folder = (process.env.QAGENT_RUN_FOLDER = mkdtempSync(join(tmpdir(), 'qagent-run-')));
  // Playwright Test tears down on Ctrl-C, but not on SIGTERM, and not unless this function has returned.
  const interrupt = () => process.kill(process.pid, 'SIGINT');
  const atExit = () => {
    rmSync(folder, { recursive: true, force: true });
    if (!hooks.after.length) return;
    const { file, args, shell } = startable(hooks.after);
    spawnSync(file, args, { shell, cwd: projectFolder, timeout: timeouts.flow, killSignal: 'SIGKILL', stdio: 'ignore' });
  };
  process.on('SIGTERM', interrupt).on('exit', atExit);

  await runHook('before');
  return async () => {
    const nothingPassed = onlyExcused(folder);
    rmSync(folder, { recursive: true, force: true });
    process.off('exit', atExit);
    await runHook('after').finally(() => process.off('SIGTERM', interrupt));
    if (nothingPassed) throw new CouldNotTest('No flow passed, and a run of quarantined failures proves nothing');
  };
}
