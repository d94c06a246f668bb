import asyncio
import functools
import multiprocessing
import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

PAID = "Order paid"


def greeting():
    return "Shop"


@functools.cache
def currency():
    return "euros"


async def price():
    await asyncio.sleep(0)
    return "12 " + currency()


def weigh(_):
    return "heavy"


def refund():
    return "refunded"


def page(path):
    if path == "/price":
        return asyncio.run(price())
    if path == "/post":
        with multiprocessing.get_context("fork").Pool(1) as pool:
            return f"{pool.apply(weigh, [0])} {currency()} {Path('web/pages/post.html').read_text()}"
    return Path("NEWS.md").read_text() if path == "/news" else "Home"


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.send_header("Content-Type", "text/html")
        self.end_headers()
        self.wfile.write(f"<h1>{TITLE}</h1><p>{page(self.path)}</p>".encode())


TITLE = greeting()
ThreadingHTTPServer(("127.0.0.1", int(sys.argv[1])), Handler).serve_forever()
