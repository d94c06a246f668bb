"""The shop's answer to each request."""

import json
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from qagent.core.files import shipped
from qagent.demo.store import ACCOUNTS, PRODUCTS, SHIPPING, ShopData, ShopOrder, ShopSession

_FOLDER = shipped("templates/shop")
_ASSETS = {"/shop.css": "text/css", "/shop.js": "text/javascript"}
_MEMBER_PAGES = ("/dashboard", "/checkout", "/order", "/settings", "/admin/orders")
# Long enough that a test has to wait for the spinner.
_PAYMENT_SECONDS = 0.4
# The name travels in the session cookie, and browsers drop cookies that are too large.
_LONGEST_NAME = 60

_templates = Environment(loader=FileSystemLoader(_FOLDER), autoescape=True, undefined=StrictUndefined)
_templates.filters["money"] = lambda cents: f"${cents / 100:,.2f}"
_templates.globals.update(products=PRODUCTS, shipping_methods=SHIPPING, longest_name=_LONGEST_NAME)


class ShopResponse(NamedTuple):
    status: int
    body: str = ""
    content_type: str = "text/html"
    location: str | None = None


def _redirect(path: str) -> ShopResponse:
    return ShopResponse(303, location=path)


def _json(status: int = 200, **content: object) -> ShopResponse:
    return ShopResponse(status, json.dumps(content), "application/json")


@dataclass
class Visit:
    """One request: `fields` is its query or its form, and `session` is changed in place."""

    store: ShopData
    session: ShopSession
    fields: dict[str, str]

    def answer(self, method: str, path: str) -> ShopResponse:
        if path in _ASSETS:
            return ShopResponse(200, (_FOLDER / path.lstrip("/")).read_text(encoding="utf-8"), _ASSETS[path])
        if path in _MEMBER_PAGES and not self.session.role:
            return _redirect(f"/login?next={path}")
        routes: dict[str, Callable[[], ShopResponse]] = {
            "GET /": self._catalogue,
            "GET /login": lambda: self._page("login", failed=False),
            "POST /login": self._sign_in,
            "POST /logout": self._sign_out,
            "GET /dashboard": lambda: self._page("dashboard"),
            "GET /cart": lambda: self._page("cart"),
            "POST /cart/add": self._add_to_cart,
            "POST /cart/remove": self._remove_from_cart,
            "POST /buy": self._buy_now,
            "GET /checkout": lambda: self._page("checkout") if self.session.cart else _redirect("/cart"),
            "POST /checkout": self._place_order,
            "GET /order": self._order,
            "GET /settings": lambda: self._page("settings", failed=False),
            "POST /settings": self._save_settings,
            "GET /admin/orders": self._all_orders,
        }
        return routes.get(f"{method} {path}", self._not_found)()

    def _field(self, name: str) -> str:
        return self.fields.get(name, "").strip()

    def _page(self, template: str, status: int = 200, **values: object) -> ShopResponse:
        notice, self.session.notice = self.session.notice, ""
        total = self.store.total(self.session.cart)
        page = _templates.get_template(f"{template}.html")
        return ShopResponse(
            status, page.render(values, session=self.session, fields=self.fields, notice=notice, total=total)
        )

    def _not_found(self) -> ShopResponse:
        return self._page("problem", 404, heading="Page not found")

    def _catalogue(self) -> ShopResponse:
        query = self._field("q")
        matches = {key: product for key, product in PRODUCTS.items() if query.lower() in product.name.lower()}
        return self._page("catalogue", query=query, matches=matches)

    def _sign_in(self) -> ShopResponse:
        for role, account in ACCOUNTS.items():
            if (self._field("email"), self._field("password")) == (account.username, account.password):
                self.session.role, self.session.display_name = role, account.display_name
                return _redirect(self._field("next") if self._field("next") in _MEMBER_PAGES else "/dashboard")
        return self._page("login", failed=True)

    def _sign_out(self) -> ShopResponse:
        self.session.role, self.session.display_name, self.session.cart = None, "", {}
        return _redirect("/")

    def _add_to_cart(self) -> ShopResponse:
        key, cart = self._field("product"), self.session.cart
        if key not in PRODUCTS:
            return _json(404, error="There is no such product.")
        if not PRODUCTS[key].in_stock:
            return _json(error=f"Sorry, {PRODUCTS[key].name} could not be added: it is sold out.")
        cart[key] = cart.get(key, 0) + 1
        return _json(message=f"Added {PRODUCTS[key].name} to your cart.", count=sum(cart.values()))

    def _remove_from_cart(self) -> ShopResponse:
        self.session.cart.pop(self._field("product"), None)
        return _redirect("/cart")

    def _buy_now(self) -> ShopResponse:
        key = self._field("product")
        if key not in PRODUCTS or not PRODUCTS[key].in_stock:
            return self._page("problem", 409, heading="That product is not available")
        self.session.cart.setdefault(key, 1)
        return _redirect("/checkout")

    def _place_order(self) -> ShopResponse:
        name, address, shipping = self._field("name"), self._field("address"), self._field("shipping")
        rules = {
            "name": (name, "Full name is required."),
            "address": (address, "Address is required."),
            "shipping": (shipping in SHIPPING, "Choose a shipping method."),
            "terms": (self._field("terms"), "You must accept the terms."),
        }
        if invalid := {field: message for field, (valid, message) in rules.items() if not valid}:
            return _json(422, invalid=invalid)
        if not self.session.cart:
            return _json(409, error="Your cart is empty.")
        time.sleep(_PAYMENT_SECONDS)
        if "order-500" in self.store.bugs:
            return _json(500, error="Something went wrong, and your order was not placed.")
        order = ShopOrder(self.session.role, name, address, shipping, self.store.total(self.session.cart))
        self.session.cart = {}
        return _json(location=f"/order?number={self.store.place(order)}")

    def _order(self) -> ShopResponse:
        for number, order in self.store.orders().items():
            if str(number) == self._field("number") and self.session.role in (order.role, "admin"):
                return self._page("order", number=number, order=order)
        return self._not_found()

    def _save_settings(self) -> ShopResponse:
        if not 0 < len(self._field("display_name")) <= _LONGEST_NAME:
            return self._page("settings", 422, failed=True)
        if "lost-settings" not in self.store.bugs:
            self.session.display_name = self._field("display_name")
        self.session.notice = "Your changes were saved successfully."
        return _redirect("/settings")

    def _all_orders(self) -> ShopResponse:
        if self.session.role != "admin":
            return self._page("problem", 403, heading="This page is for admins only")
        return self._page("orders", orders=self.store.orders())
