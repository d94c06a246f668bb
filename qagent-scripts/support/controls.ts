// Written by `qagent compile`. Carries out the commands with which the page code works a control.
import type { Frame, Locator } from '@playwright/test';
import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { CouldNotTest, projectFolder, redact } from './env';
import { isNavigating } from './errors';
import { expect } from './matchers';
import { seen } from './selectors';
import { settings } from './settings';

type Command = { do?: string; text?: string; times?: number; places?: number[]; expected?: string; seen?: string; unable?: string };
export type FillOptions = { keys?: string; widget?: boolean; secret?: boolean };

async function carryOut(frame: Frame, { do: action, text = '', times = 1, places = [] }: Command, file: string): Promise<void> {
  const [element, page] = [frame.locator(seen({ pointed: true })), frame.page()];
  if (action === 'click') await element.click({ clickCount: times });
  else if (action === 'fill') await element.fill(text);
  else if (action === 'press') for (let count = 0; count < times; count++) await page.keyboard.press(text);
  else if (action === 'type') await page.keyboard.type(text);
  else if (action === 'insert') await page.keyboard.insertText(text);
  else if (action === 'select') await element.selectOption(places.map((index) => ({ index })));
  else if (action === 'files') await element.setInputFiles(file);
  else await (await Promise.all([page.waitForEvent('filechooser'), element.click()]))[0].setFiles(file);
}

export async function operate(control: Locator, task: string, text = '', file = ''): Promise<void> {
  const handle = (await control.elementHandle())!;
  const frame = (await handle.ownerFrame())!;
  const next = (given?: unknown[]): Promise<Command> => frame.evaluate((first) => (window as any).__qagent.operate(first), given);
  let command = await next([handle, task, text, settings.timeouts.expect]);
  while (command.do) {
    await carryOut(frame, command, file);
    command = await next().catch((error) => {
      // The choice led to another page.
      if (isNavigating(error) || frame.page().isClosed()) return {};
      throw error;
    });
  }
  if (command.unable) throw new CouldNotTest(redact(command.unable));
  if (command.expected) throw new Error(redact(`Expected ${command.expected}, but ${command.seen}`));
}

/** Really presses all the keys, or the last. A line break is never pressed, since Enter may send the form. */
export async function typeInto(field: Locator, value: string, keys: string): Promise<void> {
  const pressed = value.includes('\n') ? '' : ({ all: value, last: [...value].at(-1) }[keys] ?? '');
  await field.fill(value.slice(0, value.length - pressed.length));
  if (pressed) await field.pressSequentially(pressed);
}

/** Nearly every field takes its text at the first try, which needs no commands. */
export async function fill(field: Locator, value: string, { keys = '', widget }: FillOptions): Promise<void> {
  if (!widget) {
    await typeInto(field, value, keys);
    const holds = await field
      .evaluateAll((all, text) => all.length !== 1 || (window as any).__qagent.holdsTyped(all[0], text), value)
      .catch((error) => isNavigating(error) || Promise.reject(error));
    if (holds) return;
  }
  await operate(field, 'fill', value);
}

/** Unlike Playwright's own, this allows for a box that changes only after a request, or leaves with its row. */
export async function setChecked(box: Locator, checked: boolean): Promise<void> {
  await operate(box, 'setChecked', checked ? 'checked' : 'unchecked');
  await expect(box).toMeet({ subject: 'element', state: 'checked', not: !checked, orGone: true });
}

export async function upload(control: Locator, file: string): Promise<void> {
  const path = resolve(projectFolder, file);
  if (!existsSync(path)) throw new CouldNotTest(`There is no file "${file}" to upload`);
  await operate(control, 'upload', '', path);
}

async function positionIn(element: Locator, at?: string) {
  if (!at) return;
  const sizes = await element.evaluate((one) => [one.getBoundingClientRect().width, one.getBoundingClientRect().height]);
  const [x, y] = at.split(' ').map((part, axis) => (part.endsWith('%') ? Math.min((parseFloat(part) * sizes[axis]) / 100, sizes[axis] - 1) : parseFloat(part)));
  return { x, y };
}

export const hover = async (element: Locator, at: string) => element.hover({ position: await positionIn(element, at) });

export async function click(element: Locator, { right = false, times = 1, holding = '', at = '' } = {}): Promise<void> {
  const [position, { keyboard }] = [await positionIn(element, at), element.page()];
  const keys = holding ? holding.split('+') : [];
  for (const key of keys) await keyboard.down(key);
  try {
    await element.click({ button: right ? 'right' : 'left', clickCount: times, position });
  } finally {
    for (const key of keys.reverse()) await keyboard.up(key);
  }
}

/** A page that follows the pointer itself needs a frame to see the drag begin, and another to see where it is. */
export async function drag(source: Locator, target: Locator): Promise<void> {
  const page = source.page();
  await target.scrollIntoViewIfNeeded();
  await source.hover();
  await page.mouse.down();
  for (const [place, nudge] of [[source, 8], [target, 2], [target, 0]] as const) {
    const box = await place.boundingBox();
    if (box) await page.mouse.move(box.x + box.width / 2 + nudge, box.y + box.height / 2, { steps: 4 });
    await page.evaluate(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))));
    if (place === source) await target.scrollIntoViewIfNeeded();
  }
  await page.mouse.up();
}
