// qagent-compiled: {"flow":"defects","hash":"583bdfd6","compiled_at":"2026-01-01T00:00:00Z"}
// Compiled from qagent.json. Once you edit this file it is yours: QAgent runs it through Playwright Test.
import { expect, test } from './support';

test('defects', async ({ flow }) => {
  const { page } = flow;
  await flow.start();

  await test.step('navigate /moves/defects?visit={{unique}}', async () => {
    await flow.ready();
    await flow.goto(`/moves/defects?visit=${flow.values.unique}`);
  });

  await test.step('server-error', async () => {
    await flow.wait();
    await expect(page).toBeFreeOf('server-error', { subject: 'GET /yard/crane', unique: flow.values.unique });
  });

  await test.step('uncaught', async () => {
    await flow.wait();
    await expect(page).toBeFreeOf('uncaught', { subject: 'Adrift', unique: flow.values.unique });
  });

  await test.step('dead-link', async () => {
    await flow.wait();
    await expect(page).toBeFreeOf('dead-link', { subject: '/lost', unique: flow.values.unique });
  });

  await test.step('dead-file', async () => {
    await flow.wait();
    await expect(page).toBeFreeOf('dead-file', { subject: '/static/lost.js', unique: flow.values.unique });
  });

  await test.step('junk', async () => {
    await flow.wait();
    await expect(page).toBeFreeOf('junk', { subject: 'undefined in p', unique: flow.values.unique });
  });

  await test.step('error-page', async () => {
    await flow.wait();
    await expect(page).toBeFreeOf('error-page', { subject: '/moves/defects', unique: flow.values.unique });
  });

  await test.step('overflow', async () => {
    await flow.ready();
    await page.setViewportSize({ width: 375, height: 667 });
    await flow.wait();
    await expect(page).toBeFreeOf('overflow', { subject: 'p', unique: flow.values.unique });
  });

  await test.step('trap', async () => {
    await flow.ready();
    await flow.tabThrough();
    await flow.wait();
    await expect(page).toBeFreeOf('trap', { subject: "'Sound'", unique: flow.values.unique });
  });

  await test.step('after a click', async () => {
    await flow.ready();
    await page.getByRole('button', { name: 'Sound', exact: true }).click();
    await flow.wait();
    await expect(page).toBeFreeOf('inert', { unique: flow.values.unique });
    await flow.wait();
    await expect(page).toBeFreeOf('markup', { unique: flow.values.unique });
    await flow.wait();
    await expect(page).toBeFreeOf('duplicate', { unique: flow.values.unique });
  });

  await flow.finish();
});
