// qagent-compiled: {"flow":"checkout","hash":"2867da3a","compiled_at":"2026-12-29T22:27:00Z"}
// Compiled from qagent.json. Once you edit this file it is yours: QAgent runs it through Playwright Test.
import { expect, seen, test } from './support';
import { logIn as logInAsUser } from './user-8f375990.login';

test('checkout', async ({ flow }) => {
  const { page } = flow;
  await flow.start('user');

  await test.step('login', async () => {
    await logInAsUser(flow);
  });

  await test.step('navigate /', async () => {
    await flow.ready();
    await flow.goto('/');
  });

  await test.step('click Buy Now on first product', async () => {
    // Read as: click the "Buy Now" button in the second form
    await flow.settled();
    await page.getByRole('list', { name: 'Products', exact: true }).locator(seen({ record: '', nth: 0, look: 'u897', panes: true })).getByRole('button', { name: 'Buy Now', exact: true }).click();
  });

  await test.step('fill Full name with "Customer {{unique}}"', async () => {
    await flow.ready();
    await flow.fill(page.getByRole('textbox', { name: 'Full name', exact: true }), `Customer ${flow.values.unique}`);
  });

  await test.step('fill Address with "12 Garden Lane"', async () => {
    await flow.ready();
    await flow.fill(page.getByRole('textbox', { name: 'Address', exact: true }), '12 Garden Lane');
  });

  await test.step('select Shipping with "Express"', async () => {
    await flow.ready();
    await flow.select(page.getByRole('combobox', { name: 'Shipping', exact: true }), 'Express');
  });

  await test.step('check I accept the terms', async () => {
    await flow.ready();
    await flow.check(page.getByRole('checkbox', { name: 'I accept the terms', exact: true }));
  });

  await test.step('click Place order', async () => {
    await flow.ready();
    await page.getByRole('button', { name: 'Place order', exact: true }).click();
  });

  await test.step('wait for spinner to disappear', async () => {
    await expect(page).toMeet({ subject: 'spinner', quantifier: 'no', anchor: 'Thank you for your order', page: { path: '/order', looks: ['w56a'] }, passing: true, waits: true });
  });

  await test.step("verify order status shows 'Confirmed'", async () => {
    await expect(page.locator(seen({ collection: 'cards', look: 'w56a' }))).toMeet({ subject: 'records', name: 'Order status', has: 'Confirmed' });
  });

  await flow.finish();
});
