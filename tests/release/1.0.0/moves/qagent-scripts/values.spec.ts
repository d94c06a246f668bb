// qagent-compiled: {"flow":"values","hash":"ef43d1a2","compiled_at":"2026-01-01T00:00:00Z"}
// Compiled from qagent.json. Once you edit this file it is yours: QAgent runs it through Playwright Test.
import { expect, test } from './support';

test('values', async ({ flow }) => {
  const { page } = flow;
  await flow.start();

  await test.step('navigate /moves/values?visit={{unique}}', async () => {
    await flow.ready();
    await flow.goto(`/moves/values?visit=${flow.values.unique}`);
  });

  await test.step('value', async () => {
    await expect(page.getByLabel('Town', { exact: true })).toHold('Leeds');
  });

  await test.step('part of a value', async () => {
    await expect(page.getByLabel('Name', { exact: true })).toHold('Ada', { partly: true });
  });

  await test.step('another value', async () => {
    await expect(page.getByLabel('Colour', { exact: true })).toHold('Red', { negated: true });
  });

  await test.step('title', async () => {
    await expect(page).toBeAt('title', 'Club desk', { relation: 'is' });
  });

  await test.step('address', async () => {
    await expect(page).toBeAt('url', '/desk', { relation: 'contains' });
    await expect(page).toBeAt('url', '#front', { relation: 'ends' });
  });

  await test.step('signed in', async () => {
    await expect(page).toBeSignedIn();
  });

  await test.step('native dialog', async () => {
    await flow.ready();
    await flow.answerDialogs({ accept: false });
    await page.getByRole('button', { name: 'Leave', exact: true }).click();
    await expect(page).toRaiseDialog('Cast off', { answered: 'dismissed' });
    await expect(page).toShow('Stayed');
  });

  await test.step('prompt', async () => {
    await flow.ready();
    await flow.answerDialogs({ text: 'Nemo' });
    await page.getByRole('button', { name: 'Rename', exact: true }).click();
    await expect(page).toRaiseDialog('', { answered: 'accepted' });
    await expect(page).toShow('Named Nemo');
  });

  await test.step('download', async () => {
    await flow.ready();
    await page.getByRole('link', { name: 'Get', exact: true }).click();
    await expect(page).toDownload('*.txt', { text: 'Leeds' });
  });

  await test.step('no download', async () => {
    await flow.ready();
    await page.getByRole('link', { name: 'Stay', exact: true }).click();
    await expect(page).toDownload('', { negated: true, anchor: 'Desk' });
  });

  await flow.finish();
});
