"""The small shop that `qagent demo` tests, with bugs that can be switched on."""
