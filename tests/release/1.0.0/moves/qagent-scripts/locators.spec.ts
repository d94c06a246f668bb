// qagent-compiled: {"flow":"locators","hash":"166e3860","compiled_at":"2026-01-01T00:00:00Z"}
// Compiled from qagent.json. Once you edit this file it is yours: QAgent runs it through Playwright Test.
import { expect, test, words } from './support';

test('locators', async ({ flow }) => {
  const { page } = flow;
  await flow.start();

  await test.step('navigate /moves/locators?visit={{unique}}', async () => {
    await flow.ready();
    await flow.goto(`/moves/locators?visit=${flow.values.unique}`);
  });

  await test.step('test id and loose text', async () => {
    await expect(page.getByTestId('box').getByText(words('Chapter 1'))).toShow('Go');
  });

  await test.step('placeholder', async () => {
    await expect(page.getByPlaceholder('Find', { exact: true })).toBeShown();
  });

  await test.step('alt', async () => {
    await expect(page.getByAltText('Logo', { exact: true })).toBeShown();
  });

  await test.step('title', async () => {
    await expect(page.getByTitle('Tip', { exact: true })).toBeShown();
  });

  await test.step('loose name', async () => {
    await expect(page.getByRole('button', { name: words('Cart') })).toBeShown();
  });

  await test.step('showing', async () => {
    await expect(page.locator('.crew').filter({ has: page.getByText('Ada', { exact: true }) })).toShow('rows');
  });

  await test.step('showing loosely', async () => {
    await expect(page.locator('.card').filter({ has: page.getByText(words('Chapter 11')) })).toShow('Stop');
  });

  await test.step('position', async () => {
    await expect(page.locator('li').filter({ visible: true }).first()).toShow('Ash');
    await expect(page.locator('li').filter({ visible: true }).nth(1)).toShow('Birch');
    await expect(page.locator('li').filter({ visible: true }).last()).toShow('Cedar');
  });

  await test.step('frame', async () => {
    await expect(page.locator('iframe').contentFrame().getByRole('heading')).toShow('Inner');
  });

  await flow.finish();
});
