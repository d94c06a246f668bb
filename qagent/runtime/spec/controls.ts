// Written by `qagent compile`. Works a page's controls, where that takes more than one call of Playwright's.
import type { Locator, Page } from '@playwright/test';
import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { CouldNotTest, projectFolder } from './env';
import { expect } from './matchers';

/** Really presses all the keys, or the last. A line break is never pressed, since Enter may send the form. */
export async function typeInto(field: Locator, value: string, keys: string): Promise<void> {
  const pressed = value.includes('\n') ? '' : ({ all: value, last: [...value].at(-1) }[keys] ?? '');
  await field.fill(value.slice(0, value.length - pressed.length));
  if (pressed) await field.pressSequentially(pressed);
}

/** Unlike Playwright's own, this allows for a box that changes only after a request, or leaves with its row. */
export async function setChecked(box: Locator, checked: boolean): Promise<void> {
  if ((await box.isChecked()) === checked) return;
  await box.click();
  await expect(box).toBeInState('checked', { negated: !checked, orGone: true });
}

export async function upload(page: Page, control: Locator, file: string): Promise<void> {
  const path = resolve(projectFolder, file);
  if (!existsSync(path)) throw new CouldNotTest(`There is no file "${file}" to upload`);
  if (await control.evaluate((element) => element.matches('input[type=file]'))) return control.setInputFiles(path);
  const [chooser] = await Promise.all([page.waitForEvent('filechooser'), control.click()]);
  await chooser.setFiles(path);
}
