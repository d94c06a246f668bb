// qagent-compiled: {"flow":"checkout","hash":"2867da3a","compiled_at":"2026-12-25T20:33:23Z"}
// Compiled from qagent.json. Once you edit this file it is yours: QAgent runs it through Playwright Test.
import { expect, test } from './support';

test('checkout', async ({ flow }) => {
  const { page } = flow;
  await flow.start('user');

  await test.step('login', async () => {
    await flow.ready();
    await page.getByRole('link', { name: 'Sign in', exact: true }).click();
    await flow.ready();
    await flow.fill(page.getByRole('textbox', { name: 'Email', exact: true }), flow.credential('QAGENT_AUTH_USER_USERNAME'));
    await flow.ready();
    await flow.fill(page.getByRole('textbox', { name: 'Password', exact: true }), flow.credential('QAGENT_AUTH_USER_PASSWORD'), { secret: true });
    await flow.ready();
    await page.getByRole('button', { name: 'Sign in', exact: true }).click();
    await expect(page).toBeSignedIn();
  });

  await test.step('navigate /', async () => {
    await flow.ready();
    await flow.goto('/');
  });

  await test.step('click Buy Now on first product', async () => {
    await flow.settled();
    await page.getByRole('list', { name: 'Products', exact: true }).getByRole('listitem').first().getByRole('button', { name: 'Buy Now', exact: true }).click();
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
    await expect(page).toMeet({ subject: 'spinner', quantifier: 'no', anchor: 'Thank you for your order', passing: true, waits: true });
  });

  await test.step("verify order status shows 'Confirmed'", async () => {
    // Read as: "order status" is the text beside its label
    await expect(page.locator('dt:text-is("Order status") + dd')).toMeet({ has: 'Confirmed' });
  });

  await flow.finish();
});
