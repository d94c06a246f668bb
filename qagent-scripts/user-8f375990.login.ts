// A login, compiled from qagent.json. Once you edit this file it is yours, and so is each spec that imports it.
import { expect } from './support';
import type { Flow } from './support/actions';

export async function logIn(flow: Flow): Promise<void> {
  const { page } = flow;
  await flow.ready();
  await page.getByRole('link', { name: 'Sign in', exact: true }).click();
  await flow.ready();
  await flow.fill(page.getByRole('textbox', { name: 'Email', exact: true }), flow.credential('QAGENT_AUTH_USER_USERNAME'));
  await flow.ready();
  await flow.fill(page.getByRole('textbox', { name: 'Password', exact: true }), flow.credential('QAGENT_AUTH_USER_PASSWORD'), { secret: true });
  await flow.ready();
  await page.getByRole('button', { name: 'Sign in', exact: true }).click();
  await expect(page).toBeSignedIn({ shows: ['Dashboard', 'Settings', 'Sign out'] });
}
