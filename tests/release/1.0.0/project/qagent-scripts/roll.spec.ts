// qagent-compiled: {"flow":"roll","hash":"9e1819bb","compiled_at":"2026-12-29T10:16:50Z"}
// Compiled from qagent.json. Once you edit this file it is yours: QAgent runs it through Playwright Test.
import { expect, test } from './support';

test('roll', async ({ flow }) => {
  const { page } = flow;
  await flow.start('admin');

  await test.step('login', async () => {
    await flow.ready();
    await page.getByRole('textbox', { name: 'Username', exact: true }).fill(flow.credential('QAGENT_AUTH_ADMIN_USERNAME'));
    await flow.ready();
    await flow.fillSecret(page.getByRole('textbox', { name: 'Password', exact: true }), flow.credential('QAGENT_AUTH_ADMIN_PASSWORD'));
    await flow.ready();
    await page.getByRole('button', { name: 'Sign in', exact: true }).click();
    await expect(page).toBeSignedIn();
  });

  await test.step('navigate /members', async () => {
    await flow.ready();
    await flow.goto('/members');
  });

  await test.step('verify the row for Ada shows "Leeds"', async () => {
    await expect(page.locator('#roll').getByRole('row').filter({ has: page.getByText('Ada', { exact: true }) })).toShow('Leeds');
  });

  await test.step('verify the first member is Ada', async () => {
    await expect(page.locator('#roll').getByRole('row').first()).toShow('Ada', { match: 'stated' });
  });

  await test.step('verify the table has 2 rows', async () => {
    // Read as: "rows" are the items of the list that starts with "Ada"
    await expect(page.locator('#roll').getByRole('row')).toNumber(2);
  });

  await test.step("click Renew, expect 'Renewed' is shown", async () => {
    await flow.ready();
    await page.getByRole('button', { name: 'Renew', exact: true }).click();
    await expect(page).toShow('Renewed');
  });

  await flow.finish();
});
