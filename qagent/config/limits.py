"""How large a config may be. Each limit is far above real use, and is there to refuse a wrong file quickly."""

MAX_FILE_MEGABYTES = 5
MAX_EXPANDED_MEGABYTES = 20
MAX_MATCHES = 5_000
MAX_NESTING = 32
MAX_FLOWS = 5_000
MAX_STEPS_PER_FLOW = 500
MAX_STEPS = 50_000
MAX_CHAIN = 100
MAX_PROBLEMS_SHOWN = 20
