// qagent-compiled: {"flow":"admin-sees-orders","hash":"89e0dc2b","compiled_at":"2026-12-29T22:27:04Z"}
// Compiled from qagent.json. Once you edit this file it is yours: QAgent runs it through Playwright Test.
import { expect, test } from './support';
import { logIn as logInAsAdmin } from './admin-44d74012.login';

test('admin-sees-orders', async ({ flow }) => {
  const { page } = flow;
  await flow.start('admin');

  await test.step('login', async () => {
    await logInAsAdmin(flow);
  });

  await test.step('click Orders', async () => {
    await flow.ready();
    await page.getByRole('link', { name: 'Orders', exact: true }).click();
  });

  await test.step('verify the row for Corner Cafe shows "Shipped"', async () => {
    await expect(page.getByRole('table', { name: 'Orders', exact: true })).toMeet({ subject: 'records', name: 'Corner Cafe', keyColumn: 'Customer', whole: 'Shipped' });
  });

  await flow.finish();
});
