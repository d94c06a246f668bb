"""Words, and the grammar that sentences are matched against."""
