missions:
  - thread_id: log-filters
    persona: logs
    prompt: Narrow the logs by service, level and text, and see that the rows and the counts agree with the filters.
  - thread_id: slow-trace
    persona: traces
    prompt: Open the slowest trace, and follow one of its spans to its logs and back.
  - thread_id: metric-chart
    persona: metrics
    prompt: Chart one metric, group it by a label, and change its unit and its time range.
  - thread_id: new-check
    persona: synthetics
    scope: /synthetics
    prompt: Create an HTTP check of the app's own address, edit it and pause it.
  - thread_id: alert-rule
    persona: alerts
    scope: /alerts
    prompt: Create a disabled alert rule with a threshold, and see that it is stored as it was entered.
