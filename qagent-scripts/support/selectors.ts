// Written by `qagent compile`. Selectors that the page model answers: a record, a region, a field by the text beside it.
import type { Selectors } from '@playwright/test';
import shared from './shared.json';

const ENGINE = 'qagent';

/** As in `page.locator(seen({ record: 'Ada', column: 'Name' }))`. */
export const seen = (query: Record<string, unknown>) => `${ENGINE}=${JSON.stringify(query)}`;

export const registerEngine = (selectors: Selectors) =>
  selectors.register(ENGINE, shared.selectorEngine).catch((error) => {
    if (!/already registered/.test(error.message)) throw error;
  });
