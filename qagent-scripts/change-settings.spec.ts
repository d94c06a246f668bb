// qagent-compiled: {"flow":"change-settings","hash":"5ed9c24b","compiled_at":"2026-12-29T22:27:01Z"}
// Compiled from qagent.json. Once you edit this file it is yours: QAgent runs it through Playwright Test.
import { expect, test } from './support';
import { logIn as logInAsUser } from './user-8f375990.login';

test('change-settings', async ({ flow }) => {
  const { page } = flow;
  await flow.start('user');

  await test.step('login', async () => {
    await logInAsUser(flow);
  });

  await test.step('click Settings', async () => {
    await flow.ready();
    await page.getByRole('link', { name: 'Settings', exact: true }).click();
  });

  await test.step('fill Display name with "Taster {{unique}}"', async () => {
    await flow.ready();
    await flow.fill(page.getByRole('textbox', { name: 'Display name', exact: true }), `Taster ${flow.values.unique}`);
  });

  await test.step('click Save changes, expect success message is visible', async () => {
    await flow.ready();
    await page.getByRole('button', { name: 'Save changes', exact: true }).click();
    await expect(page).toMeet({ subject: 'message', tone: 'success', quantifier: 'some' });
  });

  await test.step('click Dashboard', async () => {
    await flow.ready();
    await page.getByRole('link', { name: 'Dashboard', exact: true }).click();
  });

  await test.step('verify "Welcome back, Taster {{unique}}" is shown', async () => {
    await expect(page).toMeet({ has: `Welcome back, Taster ${flow.values.unique}` });
  });

  await flow.finish();
});
