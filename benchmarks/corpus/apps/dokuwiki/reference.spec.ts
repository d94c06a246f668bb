import { test, expect, type Page } from '@playwright/test';

test.use({ baseURL: process.env.APP_URL });

const unique = () => Math.random().toString(36).slice(2, 10);
const button = (page: Page, name: string) => page.getByRole('button', { name, exact: true });
const link = (page: Page, name: string) => page.getByRole('link', { name, exact: true });
const cell = (page: Page, row: string, column: number) =>
  page.getByRole('row', { name: row }).getByRole('cell').nth(column);

async function submitLogin(page: Page, password: string) {
  await page.getByLabel('Username').fill('admin');
  await page.getByLabel('Password').fill(password);
  await button(page, 'Log In').click();
}

async function logIn(page: Page) {
  await link(page, 'Log In').click();
  await submitLogin(page, process.env.APP_PASSWORD!);
  await expect(link(page, 'Log Out')).toBeVisible();
}

async function openUserManager(page: Page) {
  await logIn(page);
  await link(page, 'Admin').click();
  await link(page, 'User Manager').click();
}

test.beforeEach(async ({ page }) => {
  await page.goto('/');
});

test('read-a-table', async ({ page }) => {
  await link(page, 'Berth plan').click();
  await expect(cell(page, 'Skua', 3)).toHaveText('Expected');
  await expect(page.locator('tbody tr')).toHaveCount(3);
  await expect(page.locator('#fees + div')).toHaveText('A night costs 24 euros.');
});

test('search-the-text', async ({ page }) => {
  await page.getByPlaceholder('Search').fill('dredging');
  await page.keyboard.press('Enter');
  await expect(page.getByText('Fulltext results')).toBeVisible();
  await link(page, 'tides').click();
  await expect(page.getByRole('heading', { name: 'Tide notes' })).toBeVisible();
});

test('private-page-needs-login', async ({ page }) => {
  await link(page, 'Crew rota').click();
  await expect(page.getByText('Permission Denied')).toBeVisible();
  await submitLogin(page, process.env.APP_PASSWORD!);
  await expect(page.getByText('Ben takes the night watch.')).toBeVisible();
  await link(page, 'Log Out').click();
  await expect(link(page, 'Log In')).toBeVisible();
  await expect(page.getByText('Ben takes the night watch.')).toBeHidden();
});

test('browse-the-sitemap', async ({ page }) => {
  await link(page, 'Sitemap').click();
  await expect(link(page, 'harbour')).toBeVisible();
  await expect(page.getByText('berths')).toBeHidden();
  await link(page, 'harbour').click();
  await link(page, 'berths').click();
  await expect(page.getByText('Ask Dara about a free berth.')).toBeVisible();
});

test('add-a-user', async ({ page }) => {
  const id = unique();
  await openUserManager(page);
  await expect(cell(page, 'Ben Okafor', 3)).toHaveText('ben@example.test');
  await page.getByLabel('User:', { exact: true }).fill(`user-${id}`);
  await page.getByLabel('Password:').fill(`Tide-${id}`);
  await page.getByLabel('once again:').fill(`Tide-${id}`);
  await page.getByLabel('Real Name:').fill('Dara Quinn');
  await page.getByLabel('Email:').fill('dara@example.test');
  await button(page, 'Add').click();
  await expect(page.getByText('User added successfully')).toBeVisible();
});

test('wrong-password', async ({ page }) => {
  await link(page, 'Log In').click();
  await submitLogin(page, `wrong-${unique()}`);
  await expect(page.getByText('Sorry, username or password was wrong.')).toBeVisible();
});

test('create-a-page', async ({ page }) => {
  const id = unique();
  await logIn(page);
  await page.goto(`/doku.php?id=notes:page-${id}`);
  await page.getByRole('link', { name: 'Create this page' }).click();
  await page.locator('textarea').fill(`Buoy ${id} is **adrift**.`);
  await button(page, 'Save').click();
  await expect(page.getByText(`Buoy ${id} is adrift`)).toBeVisible();
  await expect(page.getByText('adrift', { exact: true })).toHaveCSS('font-weight', '700');
});

test('fold-the-contents', async ({ page }) => {
  await page.goto('/doku.php?id=harbour:berths');
  await expect(link(page, 'Fees')).toBeVisible();
  await page.getByRole('heading', { name: 'Table of Contents' }).click();
  await expect(link(page, 'Fees')).toBeHidden();
});

test('look-up-a-user', async ({ page }) => {
  await openUserManager(page);
  await expect(cell(page, 'Chen Wei', 4)).toContainText('office');
});
