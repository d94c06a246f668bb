"""The secrets that are kept out of notes, and out of what a skill's script gets and prints."""

import os

from qagent.config.model import Config
from qagent.core.redaction import DISTINCTIVE_LENGTH


def secret_variables(config: Config) -> dict[str, str]:
    """Values of the environment and of .env whose names sound secret. The config need not name them."""
    variables = os.environ | config.environment.variables()
    return {
        value: f"${{{name}}}"
        for name, value in variables.items()
        if config.environment.sounds_secret(name) and len(value) >= DISTINCTIVE_LENGTH
    }
