// qagent-compiled: {"flow":"Fees: summer & winter","hash":"ea9d1274","compiled_at":"2026-12-29T10:16:49Z"}
// Compiled from qagent.json. Once you edit this file it is yours: QAgent runs it through Playwright Test.
import { expect, test } from './support';

test('Fees: summer & winter', async ({ flow }) => {
  const { page } = flow;
  await flow.start();

  await test.step('navigate /sums', async () => {
    await flow.ready();
    await flow.goto('/sums');
  });

  await test.step('click Add up', async () => {
    await flow.ready();
    await page.getByRole('button', { name: 'Add up', exact: true }).click();
  });

  await test.step("verify 'Due: 42 pounds' is shown", async () => {
    await expect(page).toShow('Due: 42 pounds');
  });

  await flow.finish();
});
