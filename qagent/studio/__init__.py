"""`qagent studio`: a local web page on which flows are recorded, typed and edited."""
