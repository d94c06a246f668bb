// qagent-compiled: {"flow":"fill-cart","hash":"e3ee8747","compiled_at":"2026-12-29T22:26:55Z"}
// Compiled from qagent.json. Once you edit this file it is yours: QAgent runs it through Playwright Test.
import { chain, expect, seen, test, words } from './support';

test.describe.serial('fill-cart > remove-from-cart', () => {
  const flow = chain();

  test('fill-cart', async () => {
    const { page } = flow;
    await flow.start();

    await test.step('click Add to cart on Teapot, expect "Added Teapot" is shown', async () => {
      await flow.ready();
      await page.locator(seen({ record: 'Teapot', look: 'u897', panes: true })).getByRole('button', { name: 'Add to cart', exact: true }).click();
      await expect(page).toMeet({ has: 'Added Teapot' });
    });

    await test.step('click Add to cart on Wild Honey, expect "Added Wild Honey" is shown', async () => {
      await flow.ready();
      await page.locator(seen({ record: 'Wild Honey', look: 'u897', panes: true })).getByRole('button', { name: 'Add to cart', exact: true }).click();
      await expect(page).toMeet({ has: 'Added Wild Honey' });
    });

    await test.step('click the Cart link', async () => {
      await flow.ready();
      await page.getByRole('link', { name: words('Cart') }).click();
    });

    await test.step('verify the table has 2 rows', async () => {
      await expect(page.getByRole('table', { name: 'Cart', exact: true })).toMeet({ subject: 'records', count: 2 });
    });

    await test.step('verify the row for Teapot shows "$24.00"', async () => {
      await expect(page.getByRole('table', { name: 'Cart', exact: true })).toMeet({ subject: 'records', name: 'Teapot', keyColumn: 'Product', whole: '$24.00' });
    });

    await flow.finish();
  });

  test('remove-from-cart', async () => {
    const { page } = flow;

    await test.step('click Remove in the row for Wild Honey', async () => {
      await flow.ready();
      await page.locator(seen({ record: 'Wild Honey', column: 'Product', panes: true })).getByRole('button', { name: 'Remove', exact: true }).click();
    });

    await test.step('verify the table has 1 row', async () => {
      await expect(page.getByRole('table', { name: 'Cart', exact: true })).toMeet({ subject: 'records', count: 1 });
    });

    await test.step('verify the total shows "$24.00"', async () => {
      await expect(page).toMeet({ subject: 'value', name: 'Total', has: '$24.00' });
    });

    await flow.finish();
  });
});
