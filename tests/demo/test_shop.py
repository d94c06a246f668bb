"""The demo shop, over real HTTP."""

import json
from collections.abc import Iterator
from copy import copy
from http.cookiejar import CookieJar
from urllib.error import HTTPError
from urllib.parse import urlencode
from urllib.request import HTTPCookieProcessor, ProxyHandler, build_opener

import pytest

from qagent.core.files import shipped
from qagent.demo.shop import ACCOUNTS, Shop

ORDER_FORM = {"name": "Tea Room", "address": "1 High Street", "shipping": "Express", "terms": "on"}


class Visitor:
    """Keeps cookies and follows redirects, as a browser does."""

    def __init__(self, shop: Shop) -> None:
        self.url = shop.url
        self.cookies = CookieJar()
        self.status = 0

    def open(self, path: str, **form: str) -> str:
        opener = build_opener(ProxyHandler({}), HTTPCookieProcessor(self.cookies))
        try:
            response = opener.open(self.url + path, urlencode(form).encode() if form else None)
        except HTTPError as error:
            response = error
        with response:
            self.status = response.status
            return response.read().decode()

    def sign_in(self, role: str, **form: str) -> str:
        return self.open("/login", email=ACCOUNTS[role].username, password=ACCOUNTS[role].password, **form)


@pytest.fixture
def shop() -> Iterator[Shop]:
    with Shop() as running:
        yield running


@pytest.fixture
def customer(shop: Shop) -> Visitor:
    visitor = Visitor(shop)
    visitor.sign_in("user")
    return visitor


def test_the_example_config_names_the_shops_accounts() -> None:
    auth = json.loads(shipped("qagent.json.example").read_text())["auth"]
    assert {role: auth[role]["username"] for role in auth} == {role: ACCOUNTS[role].username for role in ACCOUNTS}


def test_only_the_right_password_opens_the_dashboard(shop: Shop) -> None:
    visitor = Visitor(shop)
    assert "Incorrect email or password" in visitor.open("/login", email=ACCOUNTS["user"].username, password="no")
    assert "<h1>Sign in</h1>" in visitor.open("/dashboard")
    assert "Welcome back, Shopper" in visitor.sign_in("user", next="/not-a-page")
    visitor.open("/logout", submit="")
    assert "<h1>Sign in</h1>" in visitor.open("/dashboard")


def test_search_filters_and_escapes_the_query(customer: Visitor) -> None:
    page = customer.open("/?q=kettle")
    assert "Copper Kettle" in page
    assert "Teapot" not in page
    assert "0 results for “&lt;b&gt;”" in customer.open("/?q=%3Cb%3E")


def test_visitors_who_start_from_one_login_have_a_cart_each(shop: Shop, customer: Visitor) -> None:
    twin = Visitor(shop)
    for cookie in customer.cookies:
        twin.cookies.set_cookie(copy(cookie))
    customer.open("/cart/add", product="teapot")
    assert "Teapot" in customer.open("/cart")
    assert "Your cart is empty" in twin.open("/checkout")


def test_a_session_from_another_shop_is_ignored(customer: Visitor) -> None:
    with Shop() as other:
        customer.url = other.url
        assert "<h1>Sign in</h1>" in customer.open("/dashboard")


@pytest.mark.parametrize(("bugs", "total"), [(set(), "$48.00"), ({"wrong-total"}, "$53.00")])
def test_the_cart_and_the_order_show_the_total(shop: Shop, customer: Visitor, bugs: set[str], total: str) -> None:
    shop.bugs |= bugs
    for product in ("teapot", "teapot", "honey", "tin"):
        customer.open("/cart/add", product=product)
    assert f"<dt>Total</dt><dd>{total}</dd>" in customer.open("/cart/remove", product="honey")
    page = customer.open(json.loads(customer.open("/checkout", **ORDER_FORM))["location"])
    assert "Confirmed" in page
    assert total in page
    assert "Your cart is empty" in customer.open("/cart")


def test_checkout_names_each_invalid_field(customer: Visitor) -> None:
    customer.open("/buy", product="mug")
    assert set(json.loads(customer.open("/checkout", name=" ", shipping="Pigeon"))["invalid"]) == set(ORDER_FORM)


def test_order_500_fails_the_order_and_keeps_the_cart(shop: Shop, customer: Visitor) -> None:
    shop.bugs.add("order-500")
    customer.open("/buy", product="mug")
    customer.open("/checkout", **ORDER_FORM)
    assert customer.status == 500
    assert "Enamel Mug" in customer.open("/cart")


@pytest.mark.parametrize(("bugs", "name"), [(set(), "Taster"), ({"lost-settings"}, "Shopper")])
def test_settings_always_claim_to_be_saved(shop: Shop, customer: Visitor, bugs: set[str], name: str) -> None:
    shop.bugs |= bugs
    assert "saved successfully" in customer.open("/settings", display_name="Taster")
    assert f"Welcome back, {name}" in customer.open("/dashboard")


def test_only_an_admin_sees_other_peoples_orders(customer: Visitor) -> None:
    for path, refusal in (("/admin/orders", 403), ("/order?number=1001", 404)):
        assert "Corner Cafe" not in customer.open(path)
        assert customer.status == refusal
    customer.sign_in("admin")
    assert "Corner Cafe" in customer.open("/admin/orders")
