// Written by `qagent compile`, from qagent.json. Apart from settings.ts, so that the config loads with no variable set.
export const retries = 0;
