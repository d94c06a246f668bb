// qagent-compiled: {"flow":"actions","hash":"7bd17dba","compiled_at":"2026-01-01T00:00:00Z"}
// Compiled from qagent.json. Once you edit this file it is yours: QAgent runs it through Playwright Test.
import { expect, secret, test } from './support';

test('actions', async ({ flow }) => {
  const { page } = flow;
  await flow.start();

  await test.step('navigate /moves/actions?visit={{unique}}', async () => {
    await flow.ready();
    await flow.goto(`/moves/actions?visit=${flow.values.unique}`);
  });

  await test.step('click', async () => {
    await flow.settled();
    await flow.wired(page.getByRole('button', { name: 'Once', exact: true }));
    await page.getByRole('button', { name: 'Once', exact: true }).click();
    await expect(page).toShow('Clicked');
  });

  await test.step('hover', async () => {
    await flow.ready();
    await page.getByRole('button', { name: 'Near', exact: true }).hover();
    await expect(page).toShow('Hovered');
  });

  await test.step('select', async () => {
    await flow.ready();
    await page.getByRole('combobox').selectOption({ label: 'Large' });
    await expect(page).toShow('Chosen');
  });

  await test.step('drag', async () => {
    await flow.ready();
    await page.locator('#card').dragTo(page.locator('#bin'), { steps: 5 });
    await expect(page).toShow('Dropped');
  });

  await test.step('double-click', async () => {
    await flow.ready();
    await page.getByRole('button', { name: 'Twice', exact: true }).dblclick();
    await expect(page).toShow('Doubled');
  });

  await test.step('fill and press', async () => {
    await flow.ready();
    await page.getByLabel('Plain', { exact: true }).fill(flow.values.unique);
    await flow.ready();
    await page.getByLabel('Plain', { exact: true }).press('a');
    await flow.ready();
    await page.keyboard.press('Shift+B');
    await expect(page.getByLabel('Plain', { exact: true })).toHold(`${flow.values.unique}aB`);
  });

  await test.step('type', async () => {
    await flow.ready();
    await flow.type(page.getByLabel('Keyed', { exact: true }), 'ab', 'all');
    await expect(page).toShow('Keyed a');
    await flow.ready();
    await flow.type(page.getByLabel('Last', { exact: true }), 'ab', 'last');
    await expect(page).toShow('Last ab');
  });

  await test.step('fill a secret', async () => {
    await flow.ready();
    await flow.fillSecret(page.getByLabel('Hidden', { exact: true }), secret('CLUB_PASSWORD'));
    await expect(page.getByLabel('Hidden', { exact: true })).toHold(secret('CLUB_PASSWORD'));
  });

  await test.step('check and uncheck', async () => {
    await flow.ready();
    await flow.check(page.getByLabel('Agree', { exact: true }));
    await expect(page.getByLabel('Agree', { exact: true })).toBeInState('checked');
    await flow.ready();
    await flow.uncheck(page.getByLabel('Agree', { exact: true }));
    await expect(page.getByLabel('Agree', { exact: true })).toBeInState('checked', { negated: true });
  });

  await test.step('upload', async () => {
    await flow.ready();
    await flow.upload(page.getByLabel('Chart', { exact: true }), 'chart.txt');
    await expect(page).toShow('chart.txt');
  });

  await test.step('one-time code', async () => {
    await flow.ready();
    await flow.enterCode(page.getByLabel('Code', { exact: true }), secret('CLUB_TOTP'), page.getByRole('button', { name: 'Send', exact: true }), true);
    await expect(page).toShow('Code taken');
  });

  await test.step('scroll', async () => {
    flow.allow(20000);
    await flow.ready();
    await flow.scrollTo('Keel');
    await flow.ready();
    await flow.scrollTo('');
    await flow.wait();
    await expect(page).toShow('Scrolled', { timeout: 20000, waits: true });
    flow.allow();
  });

  await test.step('new tab', async () => {
    await flow.ready();
    await flow.opens(() => page.getByRole('link', { name: 'Fees', exact: true }).click());
    await expect(page).toShow('Mooring fees');
  });

  await flow.finish();
});
