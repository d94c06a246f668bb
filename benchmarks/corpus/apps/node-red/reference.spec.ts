import { test, expect, type Page } from '@playwright/test';

test.use({ baseURL: process.env.APP_URL });

const unique = () => Math.random().toString(36).slice(2, 10);
const button = (page: Page, name: string) => page.getByRole('button', { name, exact: true });
const link = (page: Page, name: string) => page.getByRole('link', { name });
const node = (page: Page, name: string) => page.locator('.red-ui-flow-node-group').filter({ hasText: name });
const palette = (page: Page, name: string) => page.locator('#red-ui-palette').getByText(name, { exact: true });

async function submitLogin(page: Page, username: string, password: string) {
  await page.getByLabel('Username').fill(username);
  await page.getByLabel('Password').fill(password);
  await button(page, 'Login').click();
}

async function logIn(page: Page) {
  await submitLogin(page, 'admin', process.env.APP_PASSWORD!);
  await node(page, 'Read gauge').waitFor();
}

test.beforeEach(async ({ page }) => {
  await page.goto('/');
});

test('wrong-password', async ({ page }) => {
  await submitLogin(page, `nobody-${unique()}`, `wrong-${unique()}`);
  await expect(page.getByText('Login failed')).toBeVisible();
});

test('switch-tab', async ({ page }) => {
  await logIn(page);
  await link(page, 'Berths').click();
  await expect(node(page, 'Ship arrives')).toBeVisible();
  await expect(page.getByText('Read gauge').filter({ visible: true })).toHaveCount(0);
});

test('filter-the-palette', async ({ page }) => {
  await logIn(page);
  await expect(palette(page, 'inject')).toBeVisible();
  // The search boxes listen to keys, not to input events.
  await page.getByPlaceholder('filter nodes').pressSequentially('mqtt');
  await expect(palette(page, 'mqtt out')).toBeVisible();
  await expect(palette(page, 'inject')).toBeHidden();
});

test('rename-a-node', async ({ page }) => {
  await logIn(page);
  await node(page, 'To metres').dblclick();
  await expect(page.getByText('Edit range node')).toBeVisible();
  await expect(page.getByRole('textbox', { name: 'Name' })).toHaveValue('To metres');
  await page.getByRole('textbox', { name: 'Name' }).fill('To feet');
  await button(page, 'Done').click();
  await expect(node(page, 'To feet')).toBeVisible();
  await expect(page.getByText('To metres').filter({ visible: true })).toHaveCount(0);
});

test('deploy-a-change', async ({ page }) => {
  await logIn(page);
  await node(page, 'Tide service').dblclick();
  await page.getByLabel('URL').fill(`/tide-${unique()}`);
  await button(page, 'Done').click();
  await link(page, 'Deploy').click();
  await expect(page.getByText('Successfully deployed')).toBeVisible();
});

test('search-the-flows', async ({ page }) => {
  await logIn(page);
  await page.keyboard.press('Control+f');
  await page.getByPlaceholder('search your flows').pressSequentially('beacon');
  await link(page, 'beacon schedule').click();
  await expect(page).toHaveURL(/#flow\/lights$/);
  await expect(node(page, 'Beacon schedule')).toBeVisible();
  await expect(page.getByText('Read gauge').filter({ visible: true })).toHaveCount(0);
});

test('import-needs-text', async ({ page }) => {
  await logIn(page);
  await page.locator('#red-ui-header-button-sidemenu').click();
  await link(page, 'Import').click();
  await expect(button(page, 'Import')).toBeDisabled();
  await button(page, 'Cancel').click();
  await expect(page.getByRole('dialog')).toBeHidden();
});

test('log-out', async ({ page }) => {
  await logIn(page);
  await page.locator('#red-ui-header-button-user').click();
  await link(page, 'Logout').click();
  await expect(page.getByLabel('Username')).toBeVisible();
  await expect(page.getByLabel('Password')).toBeVisible();
});

test('open-a-node', async ({ page }) => {
  await logIn(page);
  await link(page, 'Berths').click();
  await node(page, 'Ship arrives').dblclick();
  await expect(page.getByText('Edit inject node')).toBeVisible();
});
