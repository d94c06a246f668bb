// qagent-compiled: {"flow":"notices","hash":"b928a7ac","compiled_at":"2026-01-01T00:00:00Z"}
// Compiled from qagent.json. Once you edit this file it is yours: QAgent runs it through Playwright Test.
import { expect, test } from './support';

test('notices', async ({ flow }) => {
  const { page } = flow;
  await flow.start();

  await test.step('navigate /moves/notices?visit={{unique}}', async () => {
    await flow.ready();
    await flow.goto(`/moves/notices?visit=${flow.values.unique}`);
  });

  await test.step('success', async () => {
    await flow.ready();
    await page.getByRole('button', { name: 'Order', exact: true }).click();
    await expect(page).toShowMessage({ tone: 'success', words: ['saved'], denies: false });
  });

  await test.step('error', async () => {
    await expect(page).toShowMessage({ tone: 'error', words: ['charged'], denies: true });
  });

  await test.step('warning', async () => {
    await expect(page).toShowMessage({ tone: 'warning' });
  });

  await test.step('no message', async () => {
    await expect(page).toLackMessage({ words: ['expired'], anchor: 'Orders' });
  });

  await test.step('element', async () => {
    await expect(page.locator('#flag')).toBeShown();
  });

  await test.step('no element', async () => {
    await expect(page.locator('#secret')).toBeGone({ anchor: 'Orders' });
  });

  await test.step('widgets', async () => {
    await expect(page).toShowAny('menu');
    await expect(page).toShowAny('table');
    await expect(page).toShowAny('form');
  });

  await test.step('no spinner', async () => {
    await expect(page).toLackAny('spinner', { anchor: 'Orders', passing: true });
  });

  await test.step('no dialog', async () => {
    await expect(page).toLackAny('dialog', { anchor: 'Orders' });
  });

  await flow.finish();
});
