# `system` runs the workbench of the project's own environment, where its claims can be imported.
- id: workbench-report
  name: workbench reports
  description: Regenerate and stage docs/classes.md and the progress report.
  entry: workbench
  args: [hook, run]
  language: system
  pass_filenames: false
  always_run: true
