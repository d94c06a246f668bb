"""The guesser, which reads paraphrase by rules."""
