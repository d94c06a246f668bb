"""The files that compile writes to `support/`."""

import graphlib
import re

from support import flow, shown

from qagent.core.files import RUNTIME


def test_the_support_files_import_in_no_circle():
    imports = {path.stem: re.findall(r"from '\./([\w-]+)'", path.read_text()) for path in RUNTIME.glob("spec/*.ts")}
    assert list(graphlib.TopologicalSorter(imports).static_order()).index("session") > 0


def test_compile_removes_only_the_retired_files_that_it_wrote(project):
    ours = "// Written by `qagent compile`. An earlier release's.\n"
    files = {"flow.ts": ours, "natives.ts": "// The team's own.\n", "copy-of-flow.ts": ours}
    support = project.scripts / "support"
    support.mkdir(parents=True)
    for name, text in files.items():
        (support / name).write_text(text)
    project.write([flow("home", shown("Home"))])
    assert project.run("compile").exit_code == 0
    assert [name for name in files if (support / name).exists()] == ["natives.ts", "copy-of-flow.ts"]
