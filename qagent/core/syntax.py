"""The functions of a source file, and which of them differ between two texts of it."""

import re
import subprocess
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache, lru_cache

import tree_sitter_javascript
import tree_sitter_python
import tree_sitter_typescript
from tree_sitter import Language, Node, Parser

_GRAMMARS = {
    ".py": tree_sitter_python.language,
    **dict.fromkeys([".js", ".mjs", ".cjs", ".jsx"], tree_sitter_javascript.language),
    **dict.fromkeys([".ts", ".mts", ".cts"], tree_sitter_typescript.language_typescript),
    ".tsx": tree_sitter_typescript.language_tsx,
}
_FUNCTION = re.compile(r"(?:generator_)?function(?:_\w+)?|arrow_function|method_definition")
_BLOCKS = ("block", "statement_block")
# Their children leave out some of their text.
_LITERALS = ("string", "template_string", "regex")
_DIRECTIVE = re.compile(rb"#!|#.*coding[:=]|/[/*]\s*[@#!]|/\*\s*webpack")
# These make a name known in the whole function, even from a block that never runs.
_HOISTED = ("function_declaration", "generator_function_declaration", "variable_declaration")
# A grammar knows nothing of a name that is declared twice, or of `await` in the wrong place. An engine does.
_ASK_V8 = """
const vm = require('vm'), text = require('fs').readFileSync(0, 'utf8');
const ways = { script: () => new vm.Script(text), body: () => vm.compileFunction(text),
  module: () => new vm.SourceTextModule(text) };
for (const [name, parse] of Object.entries(ways)) try { parse(); console.log(name); } catch {}
"""


@dataclass
class Scope:
    """The body of a function, a block in one, or the file."""

    name: str
    lines: range
    is_function: bool = True
    # Its syntax, with a gap for each inner scope.
    shape: list[object] = field(default_factory=list)
    hoisted: set[bytes | None] = field(default_factory=set)
    inner: list["Scope"] = field(default_factory=list)

    def functions(self) -> Iterator["Scope"]:
        for scope in self.inner:
            if scope.is_function:
                yield scope
            yield from scope.functions()


@cache
def _parser(suffix: str) -> Parser:
    return Parser(Language(_GRAMMARS[suffix]()))


def _runs(statement: Node) -> bool:
    is_text = statement.type == "expression_statement" and [one.type for one in statement.children] == ["string"]
    return statement.type != "comment" and not is_text


def _body(node: Node, parent: Node, around: Scope, *, blocks: bool) -> Scope | None:
    is_function = bool(_FUNCTION.fullmatch(parent.type))
    if node.type not in _BLOCKS or not (is_function or blocks):
        return None
    # With no statement that runs, no coverage can tell that it was entered.
    statements = list(filter(_runs, node.named_children)) or ([] if node.type == "block" else [node])
    if not statements:
        return None
    owner = parent if parent.child_by_field_name("name") else parent.parent or parent
    name = next(filter(None, map(owner.child_by_field_name, ("name", "key", "left"))), None) if is_function else None
    lines = range(statements[0].start_point.row + 1, statements[-1].end_point.row + 2)
    return Scope((name.text or b"").decode() if name else around.name, lines, is_function)


def _declared(node: Node) -> set[bytes | None]:
    declarations = node.named_children if node.type == "variable_declaration" else [node]
    return {name.text for one in declarations if (name := one.child_by_field_name("name"))}


def outline(text: str, suffix: str, *, blocks: bool = False) -> Scope | None:
    """None for a language that is not known here, and for a text that does not parse."""
    if suffix not in _GRAMMARS:
        return None
    root = _parser(suffix).parse(text.lstrip("\ufeff").replace("\r\n", "\n").encode(errors="replace")).root_node
    if root.has_error:
        return None
    file = Scope("", range(1, root.end_point.row + 2))
    waiting = [(root, root, file, file)]
    while waiting:
        node, parent, scope, function = waiting.pop()
        if body := _body(node, parent, scope, blocks=blocks):
            scope.shape.append(None)
            scope.inner.append(body)
            scope, function = body, body if body.is_function else function
        if node.type in _HOISTED:
            function.hoisted |= _declared(node)
        if node.type in _LITERALS or not node.child_count:
            scope.shape.append(node.text)
            continue
        children = [one for one in node.children if one.type != "comment" or _DIRECTIVE.match(one.text or b"")]
        scope.shape.append((node.type, len(children)))
        waiting += ((child, node, scope, function) for child in reversed(children))
    return file


@lru_cache(maxsize=256)
def _accepted_as(text: str, suffix: str) -> frozenset[str] | None:
    """The ways in which the language's own compiler takes the text. None when it could not be asked."""
    if suffix == ".py":
        try:
            with warnings.catch_warnings(action="ignore"):
                compile(text.lstrip("\ufeff"), "", "exec", dont_inherit=True)
        except (SyntaxError, ValueError, RecursionError):
            return frozenset()
        return frozenset(["module"])
    # Playwright brings a Node of its own, so the user needs none.
    from playwright._impl._driver import compute_driver_executable

    command = [compute_driver_executable()[0], "--experimental-vm-modules", "--eval", _ASK_V8]
    try:
        done = subprocess.run(command, input=text.encode(errors="replace"), capture_output=True, timeout=30, check=True)
    except (OSError, subprocess.SubprocessError):
        return None
    return frozenset(done.stdout.decode().split())


def _differing(old: Scope, new: Scope) -> Iterator[Scope]:
    if (old.shape, old.hoisted) != (new.shape, new.hoisted):
        yield old
    else:
        for pair in zip(old.inner, new.inner, strict=True):
            yield from _differing(*pair)


def has_grammar(suffix: str) -> bool:
    return suffix in _GRAMMARS


def changed_scopes(old: str, new: str, suffix: str, *, blocks: bool = False) -> list[Scope] | None:
    """Scopes of the old text. None when the change reaches whoever loads the file."""
    before, after = outline(old, suffix, blocks=blocks), outline(new, suffix, blocks=blocks)
    if not (before and after):
        return None
    changed = list(_differing(before, after))
    if not changed:
        return []
    if changed[0] is before:
        return None
    was, now = _accepted_as(old, suffix), _accepted_as(new, suffix)
    return changed if was is not None and now is not None and was <= now else None
