// qagent-compiled: {"flow":"fill-cart","hash":"e3ee8747","compiled_at":"2026-12-25T20:33:20Z"}
// Compiled from qagent.json. Once you edit this file it is yours: QAgent runs it through Playwright Test.
import { chain, expect, test, words } from './support';

test.describe.serial('fill-cart > remove-from-cart', () => {
  const flow = chain();

  test('fill-cart', async () => {
    const { page } = flow;
    await flow.start();

    await test.step('click Add to cart on Teapot, expect "Added Teapot" is shown', async () => {
      await flow.ready();
      await page.getByRole('listitem').filter({ has: page.getByText('Teapot', { exact: true }) }).getByRole('button', { name: 'Add to cart', exact: true }).click();
      await expect(page).toMeet({ has: 'Added Teapot' });
    });

    await test.step('click Add to cart on Wild Honey, expect "Added Wild Honey" is shown', async () => {
      await flow.ready();
      await page.getByRole('listitem').filter({ has: page.getByText('Wild Honey', { exact: true }) }).getByRole('button', { name: 'Add to cart', exact: true }).click();
      await expect(page).toMeet({ has: 'Added Wild Honey' });
    });

    await test.step('click the Cart link', async () => {
      // Read as: "the Cart link" is the link "Cart 2"
      await flow.ready();
      await page.getByRole('link', { name: words('Cart') }).click();
    });

    await test.step('verify the table has 2 rows', async () => {
      // Read as: "rows" are the items of the list that starts with "Teapot"
      await expect(page.locator('tbody').getByRole('row')).toMeet({ subject: 'element', count: 2 });
    });

    await test.step('verify the row for Teapot shows "$24.00"', async () => {
      await expect(page.locator('tbody').getByRole('row').filter({ has: page.getByText('Teapot', { exact: true }) })).toMeet({ has: '$24.00' });
    });

    await flow.finish();
  });

  test('remove-from-cart', async () => {
    const { page } = flow;

    await test.step('click Remove in the row for Wild Honey', async () => {
      await flow.ready();
      await page.locator('tbody').getByRole('row').filter({ has: page.getByText('Wild Honey', { exact: true }) }).getByRole('button', { name: 'Remove', exact: true }).click();
    });

    await test.step('verify the table has 1 row', async () => {
      // Read as: "row" are the items of the list that starts with "Teapot"
      await expect(page.locator('tbody').getByRole('row')).toMeet({ subject: 'element', count: 1 });
    });

    await test.step('verify the total shows "$24.00"', async () => {
      // Read as: "the total" is the text beside its label
      await expect(page.locator('dt:text-is("Total") + dd')).toMeet({ has: '$24.00' });
    });

    await flow.finish();
  });
});
