// @ts-check
// The check of a page, or a part of it, against axe-core's rules. The caller has loaded axe-core into the page.

const WCAG_RULES = { type: 'tag', values: ['wcag2a', 'wcag2aa', 'wcag21a', 'wcag21aa'] };

/** @param {Document | Element[]} within @param {object} runOnly @returns {Promise<{ id: string, impact: string, text: string }[]>} */
async function violationsIn(within, runOnly = WCAG_RULES) {
  const { violations } = await /** @type {any} */ (window).axe.run(within, { runOnly, resultTypes: ['violations'], iframes: false });
  return violations.map((/** @type {any} */ { id, impact, help, nodes }) => ({ id, impact, text: `${help} (${id}): ${plural(nodes.length, 'element')}, such as ${nodes[0].target}` }));
}

MATCHERS.toBeAccessible = async ({ view, roots, scoped }, { page } = {}) => {
  const expected = 'no accessibility violations';
  if (activity.busy('settled')) return { loading: true, expected, seen: 'the page did not come to rest' };
  const broken = !roots.length ? 'its place is not on the page' : errorPage(view, page?.status);
  if (broken) return { expected, seen: broken };
  if (!('axe' in window)) return { unable: true, final: true, expected, seen: 'axe-core is not in this document, which may be a frame' };
  const found = await violationsIn(scoped ? roots : document);
  return { holds: !found.length, early: true, final: found.length > 0, expected, seen: `it breaks ${plural(found.length, 'rule')}: ${found.map(({ text }) => text).join('; ')}` };
};
