"""Checks of cookies and storage say what they saw, but never a token."""

import zipfile

from support import flow, go, verify

COOKIE, STORED, KEPT = (
    "k7Qx92mVd41LpZs08RtYw3Bn",
    "eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiI3In0.c2lnbmVkLTc3",
    "Zp4Lw81nXc52VbQm93TyRk60",
)


def contents(folder):
    for path in filter(lambda path: path.is_file(), folder.rglob("*")):
        yield path.name, path.read_bytes()
        if path.suffix == ".zip":
            with zipfile.ZipFile(path) as archive:
                yield from ((f"{path.name}/{name}", archive.read(name)) for name in archive.namelist())


def test_a_token_in_a_cookie_or_in_storage_reaches_no_output(project, server):
    def serve(*, signed_in):
        cookie, stored, kept = (COOKIE, STORED, KEPT) if signed_in else ("none",) * 3
        script = f"localStorage.auth = '{stored}'; sessionStorage.draft = '{kept}'; localStorage.theme = '{signed_in}'"
        server.page("/desk.js", script, headers={"Content-Type": "text/javascript"})
        server.page("/desk", "<h1>Desk</h1><script src=/desk.js></script>", headers={"Set-Cookie": f"visit={cookie}"})

    subjects = {"cookie": 'cookie "visit"', "local": 'local storage item "auth"', "tab": 'session storage item "draft"'}
    flows = [flow(name, go("/desk"), verify(f'the {subject} is "none"')) for name, subject in subjects.items()]
    flows += [flow("plain", go("/desk"), verify('the local storage item "theme" is "False"'))]
    project.write(flows, reporters=[{"type": "html"}, {"type": "junit"}])
    serve(signed_in=False)
    assert project.run("compile").exit_code == 0
    serve(signed_in=True)
    results = [project.run("test"), project.run_specs()]
    for result in results:
        assert set(result.statuses.values()) == {"failed"}
        assert '"True"' in result.output
    outputs = [*contents(project.reports), *(("console", result.output.encode()) for result in results)]
    outputs += [("specs", (project.folder / "playwright-report.json").read_bytes())]
    tokens = (COOKIE, STORED, KEPT)
    assert [(name, token) for name, content in outputs for token in tokens if token.encode() in content] == []
