"""`qagent explore --api` on an API with planted bugs."""

import json

import pytest
import yaml
from support.library_api import BOOK, BUGS, DESCRIPTION, TOKEN, Library

from qagent.core.errors import QAgentError

API = {"headers": {"Authorization": "Bearer ${LIBRARY_TOKEN}"}}
JSON = {"Content-Type": "application/json"}


def findings(project):
    project.run("explore", "--export-model", "map.json")
    return json.loads((project.folder / "map.json").read_bytes())["findings"]


@pytest.fixture(scope="module")
def library(module_server):
    return Library(module_server)


@pytest.fixture(scope="module")
def tested(library, module_project):
    module_project.write([], api=API)
    module_project.env = {"LIBRARY_TOKEN": TOKEN}
    return module_project.run("explore", "--api"), findings(module_project)


def test_each_bug_is_found_once_and_nothing_else(tested):
    result, found = tested
    kinds = {text: [one["id"].rpartition("-")[0] for one in found if text in one["text"]] for text in BUGS}
    assert kinds == {text: [kind] for text, kind in BUGS.items()}
    assert (len(found), result.exit_code) == (len(BUGS), 1)


def test_nothing_harmful_is_sent_and_no_secret_is_kept(tested, library, module_server, module_project):
    assert {sent.method for sent in module_server.requests} == {"GET", "POST", "PUT"}
    assert library.books[0] == {"id": 0, "title": "Somebody's own", "copies": 1}
    assert "Left out, as unsafe or out of scope: DELETE /books/{book}, POST /logout" in tested[0].output
    files = [path for path in module_project.folder.rglob("*") if path.is_file()]
    assert [path for path in files if TOKEN.encode() in path.read_bytes() or ".hypothesis" in path.parts] == []


@pytest.mark.parametrize("kind", ["changed-data", "reproduction"])
def test_each_reproduction_fails_with_its_bug_and_passes_without(tested, library, module_project, monkeypatch, kind):
    monkeypatch.setattr(module_project, "scripts", module_project.folder / "qagent-explore")
    broken = module_project.run_specs(kind)
    monkeypatch.setattr(library, "fixed", True)

    assert set(broken.statuses.values()) == {"failed"}
    assert module_project.run_specs(kind).statuses == dict.fromkeys(broken.statuses, "passed")


def test_a_sound_api_passes_and_one_that_refuses_everything_does_not(project, server):
    Library(server).fixed = True
    (project.folder / "api.yaml").write_text(yaml.safe_dump(DESCRIPTION), encoding="utf-8-sig", newline="\r\n")
    project.write([], api=API | {"openapi": "api.yaml"})

    assert project.run("explore", "--api", env={"LIBRARY_TOKEN": TOKEN}).exit_code == 0
    assert findings(project) == []
    refused = project.run("explore", "--api", env={"LIBRARY_TOKEN": "another-one"})
    assert (refused.exit_code, "accepted no request" in refused.output) == (2, True)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("<html>", "not an OpenAPI description"),
        ('{"paths": {}}', "not an OpenAPI description"),
        (json.dumps(DESCRIPTION).replace("#/components", "http://127.0.0.1:1/x#"), "does not fetch"),
    ],
    ids=["a page", "no version", "a reference to an address"],
)
def test_what_is_no_usable_description_is_refused(text, said):
    from qagent.explore.api.cases import describe

    with pytest.raises(QAgentError, match=said):
        describe(text, "api.json", None)


def test_swagger_2_is_read_with_its_references_to_other_files(tmp_path):
    from qagent.explore.api.cases import describe

    (tmp_path / "book.json").write_text(json.dumps(BOOK))

    def taking(reference):
        body = {"name": "book", "in": "body", "required": True, "schema": {"$ref": reference}}
        return {"post": {"parameters": [body], "responses": {"201": {"description": "Made"}}}}

    paths = {"/here": taking("#/definitions/Book"), "/apart": taking("book.json")}
    document = {"swagger": "2.0", "info": DESCRIPTION["info"], "basePath": "/v2", "definitions": {"Book": BOOK}}
    described = describe(json.dumps(document | {"paths": paths}), "api.json", tmp_path / "api.json")
    here, apart = (operation.probes() for operation in described.operations)

    assert (described.base_path, here[0].path, set(here[0].stored)) == ("/v2", "/here", {"title", "copies", "note"})
    assert any(probe.must_be_refused and '"copies": 10' in probe.body for probe in apart)


def test_the_apis_headers_are_not_sent_to_another_host_that_keeps_its_description(project, server):
    server.page(
        "/openapi.json", json.dumps(DESCRIPTION | {"paths": {"/books": {"get": {"responses": {}}}}}), headers=JSON
    )
    server.page("/v1/books", "[]", headers=JSON)
    elsewhere = {"openapi": f"{server.other_url}/openapi.json"}
    project.write([], app={"allowed_hosts": ["localhost"]}, api=API | elsewhere)

    project.run("explore", "--api", env={"LIBRARY_TOKEN": TOKEN})

    assert {sent.headers["Authorization"] for sent in server.requests_to("/openapi.json")} == {None}
    assert {sent.headers["Authorization"] for sent in server.requests_to("/v1/books")} == {f"Bearer {TOKEN}"}


def test_a_secret_header_may_not_be_written_out(project):
    project.write([], api={"headers": {"Authorization": f"Bearer {TOKEN}"}})
    result = project.run("explore", "--api")
    assert (result.exit_code, "api.headers" in result.output, TOKEN in result.output) == (2, True, False)
