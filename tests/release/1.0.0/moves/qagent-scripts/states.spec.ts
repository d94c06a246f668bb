// qagent-compiled: {"flow":"states","hash":"7948a497","compiled_at":"2026-01-01T00:00:00Z"}
// Compiled from qagent.json. Once you edit this file it is yours: QAgent runs it through Playwright Test.
import { expect, test } from './support';

test('states', async ({ flow }) => {
  const { page } = flow;
  await flow.start();

  await test.step('navigate /moves/states?visit={{unique}}', async () => {
    await flow.ready();
    await flow.goto(`/moves/states?visit=${flow.values.unique}`);
  });

  await test.step('checked', async () => {
    await expect(page.getByLabel('News', { exact: true })).toBeInState('checked');
  });

  await test.step('all enabled', async () => {
    await expect(page.locator('#pair button')).toBeInState('enabled', { every: true });
  });

  await test.step('selected', async () => {
    await expect(page.getByRole('tab')).toBeInState('selected');
  });

  await test.step('not expanded', async () => {
    await expect(page.getByRole('button', { name: 'More', exact: true })).toBeInState('expanded', { negated: true });
  });

  await test.step('focused', async () => {
    await expect(page.getByLabel('Town', { exact: true })).toBeInState('focused');
  });

  await test.step('editable', async () => {
    await expect(page.getByLabel('Town', { exact: true })).toBeInState('editable');
  });

  await test.step('required', async () => {
    await expect(page.getByLabel('Town', { exact: true })).toBeInState('required');
  });

  await test.step('invalid', async () => {
    await expect(page.getByLabel('Town', { exact: true })).toBeInState('invalid');
  });

  await test.step('styled', async () => {
    await expect(page.getByText('Gone', { exact: true })).toBeInState('struck');
    await expect(page.getByText('Heavy', { exact: true })).toBeInState('bold');
    await expect(page.getByText('Slanted', { exact: true })).toBeInState('italic');
  });

  await flow.finish();
});
