// Written by `qagent compile`, from qagent.json.
import { env, secret } from './env';

const compiled = () => ({
  allowedHosts: [],
  args: [],
  context: { viewport: { width: 1280, height: 720 }, locale: 'en-US', ignoreHTTPSErrors: false },
  headers: {  },
  ignore: [],
  network: true,
  testIdAttribute: 'data-testid',
  timeouts: { step: 30000, flow: 300000, expect: 5000 },
});

// `qagent test` hands over the settings as they are now.
const current = process.env.QAGENT_SETTINGS;
export const settings: ReturnType<typeof compiled> = current ? JSON.parse(current) : compiled();
