- id: qagent-compile-check
  name: QAgent scripts are current
  description: Fails on a stale, missing or orphaned script. Needs no browser and no app.
  entry: qagent compile --check
  language: python
  pass_filenames: false
  # Flows can be included from any file, and deleting a script passes no file name.
  always_run: true
