"""A small JSON API with an OpenAPI description, and bugs that `fixed` takes out."""

import json
import re

from jsonschema import Draft202012Validator

from support import Reply

TOKEN = "shelf-key-4471-abcd"
# By a text of its finding.
BUGS = {
    "POST /books accepts title as": "changed-data",
    "POST /books accepts note as": "lost-data",
    "PUT /books/{book} accepts copies as": "lost-data",
    "POST /books answers 201 to": "invalid-accepted",
    "GET /books answers 500": "server-error",
    "PUT /books/{book} drops the connection": "server-error",
}
BOOK = {
    "type": "object",
    "required": ["title", "copies"],
    "properties": {
        "title": {"type": "string", "minLength": 1, "maxLength": 40},
        "copies": {"type": "integer", "minimum": 1, "maximum": 9},
        "note": {"type": "string"},
        "pin": {"type": "string", "writeOnly": True},
    },
}
_JSON = {"content": {"application/json": {"schema": {"$ref": "#/components/schemas/Book"}}}}
_BODY, _OK = {"requestBody": _JSON | {"required": True}}, {"responses": {"200": {"description": "A book"} | _JSON}}
_PER_PAGE = {"name": "per_page", "in": "query", "schema": {"type": "integer", "minimum": 0, "maximum": 50}}
DESCRIPTION = {
    "openapi": "3.0.3",
    "info": {"title": "Library", "version": "1"},
    "servers": [{"url": "https://library.example/v1"}],
    "components": {"schemas": {"Book": BOOK}},
    "paths": {
        "/books": {"get": {"parameters": [_PER_PAGE]} | _OK, "post": _BODY | _OK},
        "/books/{book}": {
            "parameters": [{"name": "book", "in": "path", "required": True, "schema": {"type": "integer"}}],
            "get": _OK,
            "put": _BODY | _OK,
            "delete": _OK,
        },
        "/logout": {"post": _OK},
    },
}


def _reply(data, status=200):
    return Reply(json.dumps(data), status, {"Content-Type": "application/json"})


class Library:
    def __init__(self, server):
        self.fixed = False
        self.books = [{"id": 0, "title": "Somebody's own", "copies": 1}]
        self._server = server
        server.reply_to = self._answer

    def _answer(self, request):
        self._server.requests.append(request)
        if request.path == "/openapi.json":
            return _reply(DESCRIPTION)
        if not (found := re.fullmatch(r"/v1/books(?:/(\d{1,6}))?", request.path)):
            return Reply(status=404)
        if request.headers["Authorization"] != f"Bearer {TOKEN}":
            return _reply({}, 401)
        if found[1] and int(found[1]) >= len(self.books):
            return _reply({}, 404)
        book = self.books[int(found[1])] if found[1] else None
        if request.method == "GET":
            return _reply(book or [], 500 if request.query.get("per_page") == "0" and not self.fixed else 200)
        return self._write(request, book)

    def _write(self, request, book):
        try:
            sent = json.loads(request.body)
        except ValueError:
            return _reply({}, 400)
        faults = [fault.validator for fault in Draft202012Validator(BOOK).iter_errors(sent)]
        if book and faults == ["maxLength"] and not self.fixed:
            raise ConnectionAbortedError
        if faults and (self.fixed or book or faults != ["maximum"]):
            return _reply({}, 422)
        if any(other["title"] == sent["title"] and other is not book for other in self.books):
            return _reply({}, 409)
        kept = {key: sent[key] for key in ("title", "copies", "note") if key in sent}
        if book:
            book |= kept if self.fixed else kept | {"copies": book["copies"]}
            return _reply(book)
        kept |= {} if self.fixed else {"title": kept["title"][:30], "note": None}
        self.books.append(kept | {"id": len(self.books)})
        return _reply({"data": self.books[-1]}, 201)
