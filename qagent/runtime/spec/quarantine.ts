// Written by `qagent compile`. A quarantined flow runs and is reported, and its failure is an expected one.
import type { TestInfo } from '@playwright/test';
import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { flowSettings } from './settings';

/** Workers leave marks in a folder of the global setup's, which alone sees the end of the run. */
function mark(outcome: 'passed' | 'excused'): void {
  if (process.env.QAGENT_RUN_FOLDER) writeFileSync(join(process.env.QAGENT_RUN_FOLDER, outcome), '');
}

export const onlyExcused = (folder: string) => existsSync(join(folder, 'excused')) && !existsSync(join(folder, 'passed'));

/** Call when a test has its result. */
export function applyQuarantine(info: TestInfo): void {
  const { quarantine } = flowSettings(info.title);
  if (info.status === 'passed') mark('passed');
  if (!quarantine || info.status === 'skipped' || info.status === 'interrupted') return;
  const passed = info.status === 'passed';
  const standing = passed ? 'passes again, so its quarantine may be lifted' : `${info.status} in quarantine, so it does not gate`;
  info.annotations.push({ type: 'quarantine', description: `${standing}: ${quarantine}` });
  console.log(`${info.title} ${standing}: ${quarantine}`);
  if (passed) return;
  info.expectedStatus = info.status!;
  mark('excused');
}
