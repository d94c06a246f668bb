// qagent-compiled: {"flow":"sign-in-and-out","hash":"db230cdd","compiled_at":"2026-12-29T22:26:53Z"}
// Compiled from qagent.json. Once you edit this file it is yours: QAgent runs it through Playwright Test.
import { expect, test } from './support';
import { logIn as logInAsUser } from './user-8f375990.login';

test('sign-in-and-out', async ({ flow }) => {
  const { page } = flow;
  await flow.start('user');

  await test.step('login', async () => {
    await logInAsUser(flow);
  });

  await test.step('verify dashboard is visible with welcome message', async () => {
    // Read as: a heading shows exactly "Dashboard" and the page shows "welcome"
    await expect(page).toMeet({ subject: 'heading', quantifier: 'some', whole: 'Dashboard' });
    await expect(page).toMeet({ has: 'welcome' });
  });

  await test.step('click Sign out', async () => {
    await flow.ready();
    await page.getByRole('button', { name: 'Sign out', exact: true }).click();
  });

  await test.step('verify the "Sign in" link is visible', async () => {
    await expect(page).toMeet({ subject: 'control', role: 'link', name: 'Sign in', quantifier: 'some' });
  });

  await flow.finish();
});
