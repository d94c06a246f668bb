// Fails while the bug is there: server error.
import { expect, test } from './support';

test('server-error-8d7b5a', async ({ flow }) => {
  const { page } = flow;
  await flow.start();

  await test.step('navigate /yard/crane', async () => {
    await flow.ready();
    await flow.goto('/yard/crane');
  });

  await test.step('verify there is no such defect: server error', async () => {
    await flow.wait();
    await expect(page).toBeFreeOf('server-error', { subject: 'GET /yard/crane', unique: flow.values.unique });
  });

  await flow.finish();
});
