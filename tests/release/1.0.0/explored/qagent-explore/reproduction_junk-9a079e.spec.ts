// Fails while the bug is there: a program's value is shown.
import { expect, test } from './support';

test('junk-9a079e', async ({ flow }) => {
  const { page } = flow;
  await flow.start();

  await test.step('navigate /yard/tides', async () => {
    await flow.ready();
    await flow.goto('/yard/tides');
  });

  await test.step("verify there is no such defect: a program's value is shown", async () => {
    await flow.wait();
    await expect(page).toBeFreeOf('junk', { subject: 'undefined in p', unique: flow.values.unique });
  });

  await flow.finish();
});
