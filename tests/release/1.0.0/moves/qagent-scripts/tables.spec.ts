// qagent-compiled: {"flow":"tables","hash":"8bad80d9","compiled_at":"2026-01-01T00:00:00Z"}
// Compiled from qagent.json. Once you edit this file it is yours: QAgent runs it through Playwright Test.
import { expect, test } from './support';

test('tables', async ({ flow }) => {
  const { page } = flow;
  await flow.start();

  await test.step('navigate /moves/tables?visit={{unique}}', async () => {
    await flow.ready();
    await flow.goto(`/moves/tables?visit=${flow.values.unique}`);
  });

  await test.step('among columns', async () => {
    await expect(page).toShow('Berth', { among: 'columns' });
  });

  await test.step('under a column', async () => {
    await expect(page.getByRole('row').filter({ has: page.getByText('Ada', { exact: true }) })).toShow('Paid', { column: 'State' });
  });

  await test.step('in one of many', async () => {
    await expect(page.locator('tbody tr')).toShow('Bob', { many: true });
  });

  await test.step('in every one', async () => {
    await expect(page.locator('tbody tr')).toShow('Sail', { column: 'Kind', every: true });
  });

  await test.step('exactly', async () => {
    await expect(page.locator('#numbers li')).toNumber(2);
  });

  await test.step('at least inside', async () => {
    await expect(page.locator('#colours')).toNumber({ least: 2 }, { inside: true });
  });

  await test.step('at most', async () => {
    await expect(page.locator('#birds li')).toNumber({ least: 0, most: 1 }, { anchor: 'Berths' });
  });

  await test.step('in order', async () => {
    await expect(page).toShowInOrder(['Spring', 'Autumn']);
  });

  await flow.finish();
});
