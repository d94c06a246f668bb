// qagent-compiled: {"flow":"search","hash":"584c3690","compiled_at":"2026-12-29T22:26:50Z"}
// Compiled from qagent.json. Once you edit this file it is yours: QAgent runs it through Playwright Test.
import { expect, test } from './support';

test('search', async ({ flow }) => {
  const { page } = flow;
  await flow.start();

  await test.step('fill Search with "kettle"', async () => {
    // Read as: type "kettle" into the "Search products" field
    await flow.ready();
    await flow.fill(page.getByRole('searchbox', { name: 'Search products', exact: true }), 'kettle');
  });

  await test.step('press Enter', async () => {
    await flow.ready();
    await page.keyboard.press('Enter');
  });

  await test.step('verify "Copper Kettle" is shown but "Teapot" is not shown', async () => {
    await expect(page).toMeet({ has: 'Copper Kettle' });
    await expect(page).toMeet({ not: true, has: 'Teapot', anchor: 'Products', page: { path: '/', texts: ['Search'], looks: ['u897'] } });
  });

  await flow.finish();
});
