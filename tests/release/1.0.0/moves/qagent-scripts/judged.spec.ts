// qagent-compiled: {"flow":"judged","hash":"db5c28c5","compiled_at":"2026-01-01T00:00:00Z"}
// Compiled from qagent.json. Once you edit this file it is yours: QAgent runs it through Playwright Test.
import { test } from './support';

test('judged', async ({ flow }) => {
  const { page } = flow;
  await flow.start();

  await test.step('the flag is at half mast', async () => {
    await flow.wait();
    await flow.askModel('the flag is at half mast');
  });

  await flow.finish();
});
