"""The constants that Python and the specs' support code both read, from `runtime/spec/shared.json`."""

import json
from typing import Any

from qagent.core.files import RUNTIME

SHARED: dict[str, Any] = json.loads((RUNTIME / "spec/shared.json").read_bytes())
