// qagent-compiled: {"flow":"sold-out","hash":"26afb7ea","compiled_at":"2026-12-29T22:26:50Z"}
// Compiled from qagent.json. Once you edit this file it is yours: QAgent runs it through Playwright Test.
import { expect, seen, test, words } from './support';

test('sold-out', async ({ flow }) => {
  const { page } = flow;
  await flow.start();

  await test.step('click Add to cart on Biscuit Tin', async () => {
    await flow.ready();
    await page.locator(seen({ record: 'Biscuit Tin', look: 'u897', panes: true })).getByRole('button', { name: 'Add to cart', exact: true }).click();
  });

  await test.step('verify error toast appears', async () => {
    await expect(page).toMeet({ subject: 'message', tone: 'error', fresh: true, quantifier: 'some' });
  });

  await test.step('click the Cart link, expect "Your cart is empty" is shown', async () => {
    await flow.ready();
    await page.getByRole('link', { name: words('Cart') }).click();
    await expect(page).toMeet({ has: 'Your cart is empty' });
  });

  await flow.finish();
});
