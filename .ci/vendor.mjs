// @ts-check
// Builds the libraries that the page code carries. With --check, only tells whether the committed files are those builds.
import { buildSync } from 'esbuild';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';

const LIBRARIES = [
  { library: 'dom-accessibility-api', licence: 'LICENSE.md', exported: 'computeAccessibleName', name: 'accname', file: 'accessible-name.js' },
  { library: 'pixelmatch', licence: 'LICENSE', exported: 'default', name: 'pixelmatch', file: 'pixelmatch.js' },
];

/** @param {string} path */
const read = (path) => readFileSync(path, 'utf8').replaceAll('\r\n', '\n');

for (const { library, licence, exported, name, file } of LIBRARIES) {
  const target = `qagent/runtime/page/vendor/${file}`;
  const { version } = JSON.parse(read(`node_modules/${library}/package.json`));
  const { outputFiles } = buildSync({
    stdin: { contents: `export { ${exported} } from '${library}';`, resolveDir: '.' },
    bundle: true,
    minify: true,
    format: 'iife',
    globalName: name,
    target: 'es2022',
    write: false,
  });
  // esbuild's own directive would reach every script that this one is joined with.
  const code = outputFiles[0].text.replace(/^("use strict";)?var /, 'const ');
  const built = `/*! ${library} ${version}, built by \`npm run vendor\`.\n\n${read(`node_modules/${library}/${licence}`).trim()}\n*/\n${code}`;

  if (!process.argv.includes('--check')) writeFileSync(target, built);
  else if (!existsSync(target) || read(target) !== built) {
    console.error(`${target} is not what the build gives. Run: npm run vendor`);
    process.exitCode = 1;
  }
}
