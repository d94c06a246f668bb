"""Reads and writes `qagent-scripts/`, and knows how each flow's script stands."""

import contextlib
import json
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import msgspec
from msgspec.structs import replace

from qagent.config.model import Account, Config
from qagent.core.chains import Chains
from qagent.core.files import sole_writer, write_atomically, write_together
from qagent.core.flow import Emulation, Flow
from qagent.core.moves import Pick, target_of
from qagent.core.script import SCRIPT_FORMAT, Script
from qagent.core.touched import TOUCHED_FORMAT, Touched
from qagent.script.files import json_text, read_text
from qagent.script.hashing import digest, flow_hash, stringify
from qagent.script.login_files import delete_unedited, imported_logins, is_edited, unused_logins
from qagent.script.migrate import from_format_1
from qagent.script.render import HEADER, Paths, logins_in, render

_SPEC, _SCRIPT, _TOUCHED = ".spec.ts", ".script.json", ".touched.json"
_UNSAFE_IN_FILE_NAME = re.compile(r"[^\w .-]|^[ .-]|[ .]$|^(con|prn|aux|nul|com\d|lpt\d)$", re.IGNORECASE)
# Windows reserves these names whatever follows their dot.
_RESERVED_BEFORE_A_DOT = re.compile(r"^(con|prn|aux|nul|com\d|lpt\d)(?= *\.)", re.IGNORECASE)
_LONGEST_FILE_NAME = 60
# File systems hold 255, with the endings of a draft.
_MOST_BYTES = 180
# How deep the JSON of a script and of a recording is nested at what takes one line.
_LEVELS_TO_A_MOVE, _LEVELS_TO_A_SOURCE = 4, 2


@dataclass(frozen=True)
class Standing:
    state: Literal["current", "stale", "missing", "damaged"]
    script: Script | None = None
    # The flow's spec or a login that it imports was edited, or it has no script. So Playwright Test runs the spec,
    # and only `--force` overwrites it.
    edited: bool = False
    reason: str = ""


class _Versioned(msgspec.Struct):
    format: int


def _header_hash(spec: str) -> str | None:
    with contextlib.suppress(ValueError, KeyError, TypeError):
        return str(json.loads(spec.partition("\n")[0].removeprefix(HEADER))["hash"])
    return None


def _way_in(account: Account) -> list[object]:
    others = [bool(account.totp), account.storage_state, msgspec.to_builtins(account.steps)]
    return [bool(account.password), bool(account.cookie), *(others if any(others) else ())]


def script_digest(script: Script) -> str:
    """Without the spec's digest, which changes with the other flows of a chain."""
    return script.recorded_as or digest(
        msgspec.json.encode([script.hash, script.inputs_digest, script.steps, script.after]).decode()
    )


class Store:
    def __init__(self, config: Config) -> None:
        self.config = config
        self.folder = config.scripts_folder
        self.chains = Chains(config.flows)
        self._namesakes = Counter(flow.name.casefold() for flow in config.flows)
        self._spec_names = {path.name for path in self.folder.glob(f"*{_SPEC}")}
        self._script_names = {path.name for path in self.folder.glob(f"*{_SCRIPT}")}

    def _stem(self, name: str) -> str:
        """The flow's name where every file system can hold it, else as much of it as is safe, with a digest."""
        safe = _UNSAFE_IN_FILE_NAME.sub("_", name)[:_LONGEST_FILE_NAME]
        clashes = self._namesakes[name.casefold()] > 1 and name != name.casefold()
        # A spec that was written without QAgent has the flow's name as it is.
        usable = safe == name or name + _SPEC in self._spec_names
        ending = f"-{digest(stringify(name))[:6]}"
        stem = name if usable and not clashes else safe + ending
        portable = _RESERVED_BEFORE_A_DOT.sub(r"\1_", safe).encode()[:_MOST_BYTES].decode(errors="ignore")
        # A script that is already there keeps its name.
        is_stored = stem + _SPEC in self._spec_names or stem + _SCRIPT in self._script_names
        return stem if portable == safe or is_stored else portable + ending

    def spec_path(self, flow: Flow) -> Path:
        return self.folder / (self._stem(self.chains.lineage(flow)[0].name) + _SPEC)

    def script_path(self, flow: Flow) -> Path:
        return self.folder / (self._stem(flow.name) + _SCRIPT)

    def _saving_path(self, flow: Flow) -> Path:
        """Holds a spec's digest until its scripts are written too, so that a kill does not make it look edited."""
        return self.folder / f".{self.spec_path(flow).name}.saving"

    def touched_path(self, flow: Flow) -> Path:
        return self.folder / (self._stem(flow.name) + _TOUCHED)

    def login_paths(self, flow: Flow) -> list[Path]:
        """The login files that the flow's spec imports."""
        return imported_logins(self.folder, read_text(self.spec_path(flow)) or "")

    def missing_logins(self, flows: Iterable[Flow]) -> list[Path]:
        return sorted({path for flow in flows for path in self.login_paths(flow) if not path.is_file()})

    def edited_logins(self, flows: Iterable[Flow]) -> list[Path]:
        return sorted(filter(is_edited, {path for flow in flows for path in self.login_paths(flow)}))

    def touched(self, flow: Flow, script: Script) -> Touched | None:
        """None unless it can be read and was recorded with this script."""
        with contextlib.suppress(OSError, ValueError, msgspec.DecodeError):
            touched = msgspec.json.decode(read_text(self.touched_path(flow)) or "", type=Touched)
            if touched.format == TOUCHED_FORMAT and touched.script == script_digest(script):
                return touched
        return None

    def save_touched(self, flow: Flow, touched: Touched) -> None:
        path = self.touched_path(flow)
        write_if_changed(path, json_text(path, touched, _LEVELS_TO_A_SOURCE))

    def inputs_digest(self, flow: Flow) -> str:
        lineage = self.chains.lineage(flow)
        roles = {role for link in lineage for role in (link.role, *(step.role for step in link.steps)) if role}
        accounts = {role: self.config.auth[role] for role in sorted(roles) if role in self.config.auth}
        logins = {role: _way_in(account) for role, account in accounts.items()}
        parents = [flow_hash(parent) for parent in lineage[:-1]]
        inputs = [parents, logins, self.config.browser.test_id_attribute]
        inputs += [msgspec.to_builtins(flow.browser)] if flow.browser != Emulation() else []
        # The hash covers the steps as written, which say nothing of what a block holds.
        expanded = [
            link.steps for link in lineage if any("use" in step for step in link.written if isinstance(step, dict))
        ]
        return digest(stringify(inputs + msgspec.to_builtins([*expanded, *flow.after])))

    def _load(self, flow: Flow) -> Script | None:
        """Raises `ValueError`, with the cause, for a file that must not be run."""
        text = read_text(self.script_path(flow))
        if text is None:
            return None
        try:
            if (version := msgspec.json.decode(text, type=_Versioned).format) > SCRIPT_FORMAT:
                raise ValueError(f"is in format {version}, which is newer than this QAgent reads. Upgrade QAgent")
            script = msgspec.json.decode(text, type=Script)
        except msgspec.DecodeError as error:
            raise ValueError(f"is damaged ({error}). Restore it from git, or compile with --force") from None
        unplaced = any(isinstance(target_of(move), Pick) for step in script.steps for move in step.moves)
        hollow = not script.steps or any(not step.moves and not step.optional for step in script.steps)
        if script.flow != flow.name or unplaced or hollow:
            raise ValueError("is not a whole script of this flow. Restore it from git, or compile with --force")
        return from_format_1(script, script_digest(script)) if version == 1 else script

    def standing(self, flow: Flow) -> Standing:
        try:
            script = self._load(flow)
        except ValueError as error:
            return Standing("damaged", reason=f"{self.folder.name}/{self.script_path(flow).name} {error}")
        spec = read_text(self.spec_path(flow))
        if spec is None:
            return Standing("missing")
        spec_digest = digest(spec)
        if (not script or script.spec_digest != spec_digest) and read_text(self._saving_path(flow)) == spec_digest:
            return Standing("missing")
        if script is None:
            return self._standing_without_script(flow, spec)
        if script.parent != flow.depends_on:
            return Standing("missing")
        edited = script.spec_digest != spec_digest
        if edited and flow.depends_on and not self.standing(self.chains.lineage(flow)[0]).edited:
            # No one edited the spec: it was written again without this flow.
            return Standing("missing")
        edited = edited or any(map(is_edited, imported_logins(self.folder, spec)))
        if script.hash != flow_hash(flow):
            return Standing("stale", script, edited, "its steps changed")
        if script.inputs_digest != self.inputs_digest(flow):
            return Standing("stale", script, edited, "a parent, a login or a setting that it was compiled with changed")
        return Standing("current", script, edited)

    def _standing_without_script(self, flow: Flow, spec: str) -> Standing:
        if flow.depends_on:
            root = self.standing(self.chains.lineage(flow)[0])
            titled = re.search(rf"""test\(\s*['"`]{re.escape(flow.name)}['"`]""", spec)
            return Standing(root.state, None, True, root.reason) if root.edited and titled else Standing("missing")
        if _header_hash(spec) in (None, flow_hash(flow)):
            return Standing("current", edited=True)
        return Standing("stale", edited=True, reason="its steps changed")

    def to_compile(self, named: Sequence[Flow] = (), *, force: bool = False) -> list[Flow]:
        """The named flows and whichever of their parents need it; with no names, all that need it."""
        flows = self.chains.with_parents(named) if named else list(self.config.flows)
        names = {flow.name for flow in named} or ({flow.name for flow in flows} if force else set())
        standings = ((flow, self.standing(flow)) for flow in flows)
        return [
            flow
            for flow, standing in standings
            # A spec is written from scripts, so replacing one takes a script for every parent.
            if flow.name in names or standing.state != "current" or (force and not standing.script)
        ]

    def why_protected(self, root: Flow) -> str | None:
        """Why only `--force` may replace this root's spec. With a damaged script, there is no telling who wrote it."""
        standing = self.standing(root)
        if standing.edited and (logins := self.edited_logins([root])):
            return (
                f"{self.spec_path(root).name} imports {logins[0].name}, which was edited."
                " To replace the spec: qagent compile --force"
            )
        if standing.edited:
            return f"{self.spec_path(root).name} was edited or has no script. To replace it: qagent compile --force"
        return standing.reason if standing.state == "damaged" else None

    def refresh_specs(self) -> None:
        """Write QAgent's own specs again from their scripts, so that a flow that left the config leaves its chain."""
        for root in (flow for flow in self.config.flows if not flow.depends_on):
            if any(map(self.why_protected, self.chains.family(root))):
                self._restore_logins(root)
            else:
                self.save(root, {})
        with sole_writer(self.config.folder):
            delete_unedited(unused_logins(self.folder))

    def orphans(self) -> list[Path]:
        """Scripts, recordings and compiled specs of no flow of the config, and logins that nothing imports."""
        places = (self.spec_path, self.script_path, self.touched_path)
        known = {place(flow) for flow in self.config.flows for place in places}
        specs = [path for path in self.folder.glob(f"*{_SPEC}") if path not in known]
        compiled = [path for path in specs if (read_text(path) or "").startswith(HEADER)]
        others = [path for end in (_SCRIPT, _TOUCHED) for path in self.folder.glob(f"*{end}") if path not in known]
        return sorted([*compiled, *others, *unused_logins(self.folder)])

    def save(self, root: Flow, fresh: Mapping[str, Script]) -> None:
        """Write the spec of a root and its descendants: the fresh scripts, and the last good ones of the rest."""
        with sole_writer(self.config.folder):
            self._save(root, fresh)

    def _paths(self, root: Flow, fresh: Mapping[str, Script]) -> Paths:
        scripts: dict[str, Script] = {}
        for flow in self.chains.family(root):
            script = fresh.get(flow.name) or self.standing(flow).script
            if script and (flow is root or flow.depends_on in scripts):
                scripts[flow.name] = script
        flows = [self.chains.by_name[name] for name in scripts]
        return [[scripts[flow.name] for flow in path] for path in self.chains.paths(flows)]

    def _save(self, root: Flow, fresh: Mapping[str, Script]) -> None:
        if not (paths := self._paths(root, fresh)):
            return
        # An edited login file is neither overwritten nor forced on a flow that was proven with other code.
        logins = {place: one for place, one in logins_in(paths).items() if not is_edited(one.path(self.folder))}
        spec = render(paths, logins)
        texts = {login.path(self.folder): login.code for login in logins.values()} | {self.spec_path(root): spec}
        for name, script in {script.flow: script for path in paths for script in path}.items():
            file = self.script_path(self.chains.by_name[name])
            texts[file] = json_text(file, replace(script, spec_digest=digest(spec)), _LEVELS_TO_A_MOVE)
        dropped = set(self.login_paths(root)) - texts.keys()
        changed = {path: text for path, text in texts.items() if read_text(path) != text}
        write_together({self._saving_path(root): digest(spec)} | changed if changed else {})
        self._saving_path(root).unlink(missing_ok=True)
        if dropped:
            delete_unedited(dropped.intersection(unused_logins(self.folder)))

    def _restore_logins(self, root: Flow) -> None:
        """For a spec that may not be written again, as far as its scripts still give the logins that it imports."""
        if missing := self.missing_logins([root]):
            codes = {login.path(self.folder): login.code for login in logins_in(self._paths(root, {})).values()}
            write_together({path: codes[path] for path in missing if path in codes})


def write_if_changed(path: Path, text: str) -> None:
    if read_text(path) != text:
        write_atomically(path, text)
