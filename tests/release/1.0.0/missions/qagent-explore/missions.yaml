version: 1
missions:
- thread_id: slipway-0a9f6c
  prompt: Check when the slipway is free
  scope:
  - /yard
