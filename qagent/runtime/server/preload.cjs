// @ts-check
// Runs first in each Node process and worker of the app, and reports the functions that ran and the files that were opened.
// Each leaves NAME.started in the folder, and NAME.json when it ends or when `collect` appears there.
'use strict';
const fs = require('node:fs');
const inspector = require('node:inspector');
const path = require('node:path');
const { fileURLToPath } = require('node:url');
const { isMainThread } = require('node:worker_threads');

/** @type {{folder: string, roots: string[]}} */
const { folder, roots } = JSON.parse(process.env.QAGENT_COVERAGE ?? '');
const own = path.join(folder, require('node:crypto').randomUUID());
/** @type {Set<string>} */
const opened = new Set();
/** @type {{path: string, functions: unknown[]}[]} */
const scripts = [];
const session = new inspector.Session();

/** @param {any} owner @param {string[]} names */
function noteFirstArgument(owner, names) {
  for (const name of names) {
    owner[name] = new Proxy(owner[name], {
      apply(read, self, parameters) {
        const [file] = parameters;
        if (file instanceof URL && file.protocol === 'file:') opened.add(fileURLToPath(file));
        else if (typeof file === 'string' || Buffer.isBuffer(file)) opened.add(path.resolve(String(file)));
        return Reflect.apply(read, self, parameters);
      },
    });
  }
}

function report() {
  if (!fs.existsSync(folder)) return;
  // A session in the same thread answers at once, so this works while the process exits.
  session.post('Profiler.takePreciseCoverage', (error, taken) => {
    if (error) return;
    for (const { url, functions } of taken.result) {
      const file = url.startsWith('file:///') ? fileURLToPath(url) : url;
      if (roots.some((root) => path.normalize(file).startsWith(path.normalize(root)))) {
        scripts.push({ path: file, functions });
      }
    }
    fs.writeFileSync(`${own}.part`, JSON.stringify({ scripts, opened: [...opened] }));
    fs.renameSync(`${own}.part`, `${own}.json`);
  });
}

if (fs.existsSync(folder)) {
  fs.writeFileSync(`${own}.started`, '');
  session.connect();
  session.post('Profiler.enable');
  session.post('Profiler.startPreciseCoverage', { callCount: true, detailed: false });
  noteFirstArgument(fs, ['open', 'openSync', 'readFile', 'readFileSync', 'copyFile', 'copyFileSync']);
  noteFirstArgument(fs.promises, ['open', 'readFile', 'copyFile']);
  require('node:module').syncBuiltinESMExports();
  const asked = setInterval(() => {
    if (!fs.existsSync(path.join(folder, 'collect'))) return;
    clearInterval(asked);
    report();
  }, 50).unref();
  process.on('exit', report);
  if (isMainThread) {
    process.prependOnceListener('SIGTERM', () => {
      report();
      if (!process.listenerCount('SIGTERM')) process.kill(process.pid, 'SIGTERM');
    });
  }
}
