"""Stand-ins for Slack and Telegram, which refuse what the services refuse."""

import html
import json
import re
from xml.etree import ElementTree

from support import Reply

HOOK = "/services/T01/B01/hookSecretValue"
SLACK_TOKEN = "xoxb-11-slackSecretValue"
TELEGRAM_TOKEN = "4711:telegramSecretValue"
PATHS = {"webhook": HOOK, "bot": "/api/chat.postMessage", "telegram": f"/bot{TELEGRAM_TOKEN}/sendMessage"}
BARE_MARKUP = re.compile(r"[<>]|&(?!amp;|lt;|gt;)")


def as_json(data, status=200, **headers):
    return Reply(json.dumps(data), status, {"Content-Type": "application/json"} | headers)


def units(text):
    return len(text.encode("utf-16-le")) // 2


def slack_refuses(blocks):
    longest = {"header": 150, "section": 3000}
    too_long = any(not 0 < units(block["text"]["text"]) <= longest[block["type"]] for block in blocks)
    return too_long or len(blocks) > 50 or units(json.dumps(blocks, ensure_ascii=False)) > 13_000


class Chats:
    """`read` has each accepted message as a person would read it."""

    def __init__(self, server):
        self.server = server
        self.read = []
        # The waits to ask for, before a message is accepted.
        self.waits = []
        self.settings = {
            "webhook": {"type": "slack", "webhook": server.url + HOOK},
            "bot": {"type": "slack", "bot_token": SLACK_TOKEN, "channel": "#qa", "base_url": f"{server.url}/api"},
            "telegram": {"type": "telegram", "bot_token": TELEGRAM_TOKEN, "chat_id": -100, "base_url": server.url},
        }
        upload = {"ok": True, "file_id": "F1", "upload_url": f"{server.url}/upload"}
        for path, handler in {
            HOOK: self.slack,
            PATHS["bot"]: self.slack,
            PATHS["telegram"]: self.telegram,
            "/api/files.getUploadURLExternal": lambda _: as_json(upload),
            "/upload": lambda _: "OK",
            "/api/files.completeUploadExternal": lambda _: as_json({"ok": True, "files": [{"id": "F1"}]}),
        }.items():
            server.handle(path, handler, method="POST")

    def slack(self, request):
        if self.waits:
            return as_json({"ok": False, "error": "ratelimited"}, 429, **{"Retry-After": str(self.waits.pop())})
        blocks = json.loads(request.body)["blocks"]
        if slack_refuses(blocks):
            return as_json({"ok": False, "error": "invalid_blocks"}, 400)
        if request.path != HOOK and request.headers["Authorization"] != f"Bearer {SLACK_TOKEN}":
            return as_json({"ok": False, "error": "invalid_auth"})
        self.read.append(html.unescape("\n".join(block["text"]["text"] for block in blocks)))
        if request.path == HOOK:
            return Reply("ok", headers={"Content-Type": "text/plain"})
        return as_json({"ok": True, "channel": "C01", "ts": "1.5"})

    def telegram(self, request):
        if self.waits:
            return as_json({"ok": False, "parameters": {"retry_after": self.waits.pop()}}, 429)
        text = request.form["text"]
        bare = BARE_MARKUP.search(re.sub(r'</?(b|code|a)( href="[^"]*")?>', "", text))
        if bare or units(text) > 4096 or (request.form["parse_mode"], request.form["chat_id"]) != ("HTML", "-100"):
            return as_json({"ok": False, "description": "Bad Request: refused"}, 400)
        message = ElementTree.fromstring(f"<p>{text}</p>")
        self.read.append("".join([*message.itertext(), *(link.get("href") for link in message.iter("a"))]))
        return as_json({"ok": True, "result": {"message_id": 1, "date": 1, "chat": {"id": -100, "type": "group"}}})

    def requests(self, kind):
        return self.server.requests_to(PATHS[kind], "POST")
