// Written by `qagent compile`. Locks that hold across workers: each is a folder, with a file that names its owner.
import { createHash, randomUUID } from 'node:crypto';
import { mkdirSync, readdirSync, renameSync, rmSync, rmdirSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as pause } from 'node:timers/promises';
import { projectFolder } from './env';

const HEARTBEAT = 1000;
// A process id may be given out again, so an owner that has been silent for this long is gone too.
const LONGEST_SILENCE = 120_000;
const held = new Set<string>();

/** Another worker may have got there first, which is as good. */
function attempt(action: () => void): boolean {
  try {
    action();
    return true;
  } catch (error: any) {
    if (['ENOENT', 'ENOTEMPTY', 'EEXIST', 'EPERM', 'ESRCH'].includes(error.code)) return false;
    throw error;
  }
}

/** Removes one owner's file, and the folder only if it is then empty, so it can never undo a newer owner's lock. */
function vacate(folder: string, owner: string): void {
  rmSync(join(folder, owner), { force: true });
  attempt(() => rmdirSync(folder));
}

function clearIfAbandoned(folder: string): void {
  attempt(() => {
    const [owner] = readdirSync(folder);
    if (!owner) return rmdirSync(folder);
    const silent = Date.now() - statSync(join(folder, owner)).mtimeMs > LONGEST_SILENCE;
    if (silent || !attempt(() => process.kill(parseInt(owner), 0))) vacate(folder, owner);
  });
}

async function take(name: string): Promise<() => void> {
  const key = createHash('sha256').update(JSON.stringify([homedir(), projectFolder, name])).digest('hex');
  const folder = join(tmpdir(), `qagent-lock-${key.slice(0, 16)}`);
  const owner = `${process.pid}-${randomUUID()}`;
  const draft = `${folder}-${owner}`;
  for (;;) {
    // A rename puts the folder and its owner there in one step, and fails while another owner is in it.
    mkdirSync(draft);
    writeFileSync(join(draft, owner), '');
    if (attempt(() => renameSync(draft, folder))) break;
    vacate(draft, owner);
    clearIfAbandoned(folder);
    await pause(25);
  }
  held.add(name);
  const beat = () => attempt(() => utimesSync(join(folder, owner), new Date(), new Date()));
  const heart = setInterval(beat, HEARTBEAT).unref();
  const release = () => {
    clearInterval(heart);
    process.off('exit', release);
    held.delete(name);
    vacate(folder, owner);
  };
  process.on('exit', release);
  return release;
}

/** Waits for those of the locks that this worker lacks. All take them in one order, so there is no deadlock. */
export async function takeLocks(names: (string | undefined)[]): Promise<() => void> {
  const releases: (() => void)[] = [];
  for (const name of [...names].sort()) if (name && !held.has(name)) releases.push(await take(name));
  return () => releases.splice(0).forEach((release) => release());
}
