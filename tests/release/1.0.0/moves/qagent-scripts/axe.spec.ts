// qagent-compiled: {"flow":"axe","hash":"c134a425","compiled_at":"2026-01-01T00:00:00Z"}
// Compiled from qagent.json. Once you edit this file it is yours: QAgent runs it through Playwright Test.
import { expect, test } from './support';

test('axe', async ({ flow }) => {
  const { page } = flow;
  await flow.start();

  await test.step('navigate /moves/axe?visit={{unique}}', async () => {
    await flow.ready();
    await flow.goto(`/moves/axe?visit=${flow.values.unique}`);
  });

  await test.step('accessibility', async () => {
    await flow.loadAxe();
    await expect(page).toBeFreeOf('accessibility', { subject: 'html-has-lang', unique: flow.values.unique });
  });

  await flow.finish();
});
