// qagent-compiled: {"flow":"join","hash":"e49876c7","compiled_at":"2026-12-29T10:16:51Z"}
// Compiled from qagent.json. Once you edit this file it is yours: QAgent runs it through Playwright Test.
import { chain, expect, test } from './support';

test.describe.serial('join > leave', () => {
  const flow = chain();

  test('join', async () => {
    const { page } = flow;
    flow.after('', [
      () => test.step('request DELETE /api/visitors', async () => {
        await flow.ready();
        await flow.request('DELETE', '/api/visitors');
      }),
    ]);
    await flow.start();

    await test.step('navigate /members', async () => {
      await flow.ready();
      await flow.goto('/members');
    });

    await test.step('fill Name with "Cleo {{unique}}"', async () => {
      await flow.ready();
      await page.getByRole('textbox', { name: 'Name', exact: true }).fill(`Cleo ${flow.values.unique}`);
    });

    await test.step('click Add, expect the row for Cleo {{unique}} shows "Hull"', async () => {
      await flow.ready();
      await page.getByRole('button', { name: 'Add', exact: true }).click();
      await expect(page.locator('#roll').getByRole('row').filter({ has: page.getByText(`Cleo ${flow.values.unique}`, { exact: true }) })).toShow('Hull');
    });

    await flow.finish();
  });

  test('leave', async () => {
    const { page } = flow;

    await test.step('click Remove in the row for Bob', async () => {
      await flow.ready();
      await page.locator('#roll').getByRole('row').filter({ has: page.getByText('Bob', { exact: true }) }).getByRole('button', { name: 'Remove', exact: true }).click();
    });

    await test.step('verify Ada is listed but Bob is not', async () => {
      await expect(page.locator('#roll').getByRole('row')).toShow('Ada', { many: true });
      await expect(page).toLack('Bob', { anchor: 'Members' });
    });

    await flow.finish();
  });
});
