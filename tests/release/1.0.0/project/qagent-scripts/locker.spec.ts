// qagent-compiled: {"flow":"locker","hash":"06a33996","compiled_at":"2026-12-29T10:16:49Z"}
// Compiled from qagent.json. Once you edit this file it is yours: QAgent runs it through Playwright Test.
import { expect, test } from './support';

test('locker', async ({ flow }) => {
  const { page } = flow;
  await flow.start('staff');

  await test.step('login', async () => {
    await flow.useState('.auth/staff.json');
    await expect(page).toBeSignedIn();
  });

  await test.step('navigate /locker', async () => {
    await flow.ready();
    await flow.goto('/locker');
  });

  await test.step("verify 'brass seven early boathouse' is shown", async () => {
    await expect(page).toShow('brass seven early boathouse');
  });

  await flow.finish();
});
