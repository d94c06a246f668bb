// qagent-compiled: {"flow":"menu","hash":"4eb83672","compiled_at":"2026-12-29T11:23:28Z"}
// Compiled from qagent.json. Once you edit this file it is yours: QAgent runs it through Playwright Test.
import { expect, test } from './support';

test('menu', async ({ flow }) => {
  const { page } = flow;
  await flow.start();

  await test.step('navigate /menu', async () => {
    await flow.ready();
    await flow.goto('/menu');
  });

  await test.step('verify there is no Security menu', async () => {
    await expect(page).toLackAny('menu', { anchor: 'Home' });
  });

  await flow.finish();
});
