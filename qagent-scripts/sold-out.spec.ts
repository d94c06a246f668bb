// qagent-compiled: {"flow":"sold-out","hash":"26afb7ea","compiled_at":"2026-12-25T20:33:17Z"}
// Compiled from qagent.json. Once you edit this file it is yours: QAgent runs it through Playwright Test.
import { expect, test, words } from './support';

test('sold-out', async ({ flow }) => {
  const { page } = flow;
  await flow.start();

  await test.step('click Add to cart on Biscuit Tin', async () => {
    await flow.ready();
    await page.getByRole('listitem').filter({ has: page.getByText('Biscuit Tin', { exact: true }) }).getByRole('button', { name: 'Add to cart', exact: true }).click();
  });

  await test.step('verify error toast appears', async () => {
    // Read as: any message that the page marks or words as an error
    await expect(page).toMeet({ subject: 'message', tone: 'error', worded: true, quantifier: 'some' });
  });

  await test.step('click the Cart link, expect "Your cart is empty" is shown', async () => {
    // Read as: "the Cart link" is the link "Cart 0"
    await flow.ready();
    await page.getByRole('link', { name: words('Cart') }).click();
    await expect(page).toMeet({ has: 'Your cart is empty' });
  });

  await flow.finish();
});
