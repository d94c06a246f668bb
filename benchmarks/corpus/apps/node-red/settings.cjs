const path = require('node:path');
const bcrypt = require('bcryptjs');
const express = require('express');

// Flows run side by side. Without a revision the last deploy wins, and no editor is asked to merge.
function forgetRevision(request, response, next) {
  if (request.method !== 'POST' || request.path !== '/flows') return next();
  express.json()(request, response, (error) => {
    delete request.body?.rev;
    next(error);
  });
}

module.exports = {
  uiHost: '127.0.0.1',
  flowFile: 'flows.json',
  credentialSecret: false,
  adminAuth: {
    type: 'credentials',
    users: [{ username: 'admin', password: bcrypt.hashSync('corpus-Pass-4711', 4), permissions: '*' }],
  },
  httpAdminMiddleware: forgetRevision,
  // No catalogue of nodes and no update check: nothing may leave the machine.
  externalModules: { palette: { allowInstall: false }, modules: { allowInstall: false } },
  telemetry: { enabled: false, updateNotification: false },
  editorTheme: { tours: false, page: { scripts: [path.join(__dirname, 'no-socket.js')] } },
  logging: { console: { level: 'warn' } },
};
