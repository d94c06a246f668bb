// qagent-compiled: {"flow":"outside","hash":"67906fc9","compiled_at":"2026-01-01T00:00:00Z"}
// Compiled from qagent.json. Once you edit this file it is yours: QAgent runs it through Playwright Test.
import { env, expect, secret, test } from './support';

test('outside', async ({ flow }) => {
  const { page } = flow;
  await flow.start();

  await test.step('navigate /moves/outside?visit={{unique}}', async () => {
    await flow.ready();
    await flow.goto(`/moves/outside?visit=${flow.values.unique}`);
  });

  await test.step('remember', async () => {
    await flow.ready();
    await flow.remember('ticket', null, 'Ticket * is yours');
    await flow.ready();
    await flow.remember('skipper', page.locator('#skipper'), '');
    await expect(page).toShow(`Got ${flow.values.ticket} for ${flow.values.skipper}`);
  });

  await test.step('request and run', async () => {
    await flow.ready();
    await flow.request('GET', '/api/boat', { expect: [{ path: 'name', relation: 'is', value: 'Heron' }, { path: 'name', relation: 'is', value: 'Gull', negated: true }, { path: ':body', relation: 'contains', value: 'Bob' }, { path: 'crew.1', relation: 'exists' }, { path: 'faults', relation: 'is empty' }, { path: 'length', relation: 'at least', value: '7' }, { path: 'crew.length', relation: 'at most', value: '2' }], saveAs: 'boat' });
    await flow.ready();
    await flow.run([env('PYTHON', 'python3'), '-c', 'import sys; print(sys.argv[1])', '{"kind": "Dinghy"}']);
    await flow.ready();
    await flow.run([env('PYTHON', 'python3'), '-c', 'import sys; print(sys.argv[1])', '{"kind": "Skiff"}'], 'other');
    await expect(page).toShow(`${flow.values['boat.name']} ${flow.values.kind} ${flow.values['other.kind']}`);
  });

  await test.step('request with a body', async () => {
    await flow.ready();
    await flow.request('POST', '/api/echo', { json: { knot: 'bowline' }, headers: { 'X-Club': 'Harbour' }, expect: [{ path: ':status', relation: 'is', value: '201' }, { path: ':body', relation: 'contains', value: 'Harbour' }, { path: ':body', relation: 'contains', value: 'bowline' }] });
    await flow.ready();
    await flow.request('POST', '/api/echo', { text: 'reef', headers: { 'X-Club': 'Harbour' }, expect: [{ path: ':status', relation: 'is', value: '201' }, { path: ':body', relation: 'contains', value: 'reef' }] });
  });

  await test.step('history', async () => {
    await flow.ready();
    await flow.goto('/sums');
    await flow.ready();
    await page.goBack();
    await expect(page).toShow('Office');
    await flow.ready();
    await page.goForward();
    await expect(page).toShow('Mooring fees');
  });

  await test.step('cookies', async () => {
    await flow.ready();
    await flow.goto('/cookies');
    await flow.ready();
    await flow.useCookies('flag=blue');
    await flow.ready();
    await page.reload();
    await expect(page).toShow('flag=blue');
  });

  await test.step('HTTP authentication', async () => {
    await flow.ready();
    await flow.goto('/vault');
    await flow.ready();
    await flow.useHttpAuth('ada', secret('CLUB_PASSWORD'));
    await expect(page).toShow('Vault');
  });

  await test.step('another role', async () => {
    await flow.ready();
    await flow.switchTo('staff');
    await flow.useState('.auth/staff.json');
    await expect(page).toShow('Harbour Club');
  });

  await test.step('optional', async () => {
    if (await flow.offers(page.getByRole('button', { name: 'Close the tour', exact: true }))) {
      await flow.ready();
      await page.getByRole('button', { name: 'Close the tour', exact: true }).click();
    }
  });

  await flow.finish();
});
