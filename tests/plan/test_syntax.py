import pytest

from qagent.core.syntax import changed_scopes

PYTHON = '''LIMIT = 3


class Cart:
    def total(self, tax=1):
        if self.empty:
            return "none\\n"
        return 2

    def later(self):
        """Not yet."""

    def one(self):
        return "one"
'''
SCRIPT = """let count = 0;
const cart = { total() {
  if (count) {
    use(`a ${count} b`);
  }
  return 2;
} };
"""


@pytest.mark.parametrize(
    ("suffix", "before", "after", "changed"),
    [
        (".py", '"one"', '"two"', [("one", 14, 14)]),
        (".py", "return 2", "return 3", [("total", 6, 8)]),
        (".py", "none", "nothing", [("total", 6, 8)]),
        (".py", "        return 2", "            return 2", [("total", 6, 8)]),
        (".py", "return 2", "return  2  # why", []),
        (".py", "= 3", "= 4", None),
        (".py", "tax=1", "tax=missing", None),
        (".py", "return 2", "await other", None),
        (".py", "return 2", "return (2", None),
        (".py", '"""Not yet."""', "raise Error", None),
        (".js", "return 2", "return 3", [("total", 3, 6)]),
        (".js", "} b", "} c", [("total", 3, 6)]),
        (".js", "return 2", "break", None),
        (".js", "total", "sum", None),
        (".ts", "let count", "let count: number", None),
        (".go", "return 2", "return 3", None),
    ],
)
def test_the_functions_that_changed(suffix, before, after, changed):
    old = PYTHON if suffix == ".py" else SCRIPT
    scopes = changed_scopes(old, old.replace(before, after), suffix)
    assert (scopes and [(one.name, one.lines[0], one.lines[-1]) for one in scopes]) == changed


@pytest.mark.parametrize(("statement", "lines"), [("other()", range(4, 5)), ("var cart", range(3, 7))])
def test_a_name_that_is_hoisted_out_of_a_block_changes_its_function(statement, lines):
    new = SCRIPT.replace("use(`a ${count} b`)", statement)
    assert [scope.lines for scope in changed_scopes(SCRIPT, new, ".js", blocks=True)] == [lines]


def test_typescript_is_compared_by_function():
    old = "function total(tax: number): number {\n  return tax;\n}\n"
    assert [scope.name for scope in changed_scopes(old, old.replace("tax;", "-tax;"), ".ts")] == ["total"]
