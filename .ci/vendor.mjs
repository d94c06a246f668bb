// @ts-check
// Builds the library that the page code carries. With --check, only tells whether the committed file is that build.
import { buildSync } from 'esbuild';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';

const LIBRARY = 'dom-accessibility-api';
const TARGET = 'qagent/runtime/page/vendor/accessible-name.js';

/** @param {string} path */
const read = (path) => readFileSync(path, 'utf8').replaceAll('\r\n', '\n');

const { version } = JSON.parse(read(`node_modules/${LIBRARY}/package.json`));
const licence = read(`node_modules/${LIBRARY}/LICENSE.md`).trim();
const { outputFiles } = buildSync({
  stdin: { contents: `export { computeAccessibleName } from '${LIBRARY}';`, resolveDir: '.' },
  bundle: true,
  minify: true,
  format: 'iife',
  globalName: 'accname',
  target: 'es2022',
  write: false,
});
// esbuild's own directive would reach every script that this one is joined with.
const code = outputFiles[0].text.replace(/^("use strict";)?var accname=/, 'const accname=');
const built = `/*! ${LIBRARY} ${version}, built by \`npm run vendor\`.\n\n${licence}\n*/\n${code}`;

if (!process.argv.includes('--check')) writeFileSync(TARGET, built);
else if (!existsSync(TARGET) || read(TARGET) !== built) {
  console.error(`${TARGET} is not what the build gives. Run: npm run vendor`);
  process.exitCode = 1;
}
