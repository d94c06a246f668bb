// qagent-compiled: {"flow":"text","hash":"10dbffad","compiled_at":"2026-01-01T00:00:00Z"}
// Compiled from qagent.json. Once you edit this file it is yours: QAgent runs it through Playwright Test.
import { expect, test } from './support';

test('text', async ({ flow }) => {
  const { page } = flow;
  await flow.start();

  await test.step('navigate /moves/text?visit={{unique}}', async () => {
    await flow.ready();
    await flow.goto(`/moves/text?visit=${flow.values.unique}`);
  });

  await test.step('whole words', async () => {
    await expect(page).toShow('0 results');
  });

  await test.step('stated', async () => {
    await expect(page).toShow('settled', { match: 'stated' });
  });

  await test.step('exact', async () => {
    // Read as: the hours read Open
    await expect(page.locator('#hours')).toShow('Open', { match: 'exact' });
  });

  await test.step('among items', async () => {
    await expect(page).toShow('Rope', { among: 'items' });
  });

  await test.step('among controls', async () => {
    await expect(page).toShow('Print', { among: 'controls' });
  });

  await test.step('among headings', async () => {
    await expect(page).toShow('Stock', { among: 'headings' });
  });

  await test.step('among placeholders', async () => {
    await expect(page).toShow('Find', { among: 'placeholders' });
  });

  await test.step('absent', async () => {
    await expect(page).toLack('Anchor', { anchor: 'Stock' });
  });

  await test.step('absent on the right page', async () => {
    await expect(page).toLack('Sails', { anchor: 'Chandlery' });
  });

  await flow.finish();
});
