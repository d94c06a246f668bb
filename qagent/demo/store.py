"""What the shop knows: its products, accounts, orders and bugs."""

import threading
from dataclasses import dataclass, field
from typing import NamedTuple


class Customer(NamedTuple):
    username: str
    password: str
    display_name: str


class Product(NamedTuple):
    name: str
    cents: int
    blurb: str
    in_stock: bool = True


class ShopOrder(NamedTuple):
    role: str | None
    name: str
    address: str
    shipping: str
    cents: int
    status: str = "Confirmed"


BUGS = {
    "wrong-total": "The total of the cart and of the order is $5.00 too high.",
    "order-500": "Placing an order answers with a server error.",
    "lost-settings": "The settings page says that it saved, but stores nothing.",
}
ACCOUNTS = {
    "user": Customer("shopper@example.com", "oolong-Lantern-7391-user", "Shopper"),
    "admin": Customer("manager@example.com", "sencha-Compass-5824-admin", "Manager"),
}
PRODUCTS = {
    "teapot": Product("Teapot", 2400, "Glazed stoneware, enough for four."),
    "mug": Product("Enamel Mug", 950, "Light, tough and happy outdoors."),
    "kettle": Product("Copper Kettle", 4200, "Boils fast and whistles softly."),
    "leaves": Product("Jasmine Leaves", 1200, "Loose, green and fragrant. 100 g."),
    "honey": Product("Wild Honey", 750, "From summer meadows. 250 g."),
    "tin": Product("Biscuit Tin", 1500, "Sold out. Back next month.", in_stock=False),
}
SHIPPING = ("Standard", "Express")


@dataclass
class ShopSession:
    role: str | None = None
    display_name: str = ""
    cart: dict[str, int] = field(default_factory=dict)
    # Shown once, on the next page.
    notice: str = ""


class ShopData:
    """The state that all visitors share."""

    def __init__(self) -> None:
        self.bugs: set[str] = set()
        self._lock = threading.Lock()
        self._orders = {
            1001: ShopOrder(None, "Corner Cafe", "3 Market Square", "Express", 8400, "Shipped"),
            1002: ShopOrder(None, "Town Library", "40 Station Road", "Standard", 1900, "Delivered"),
        }

    def total(self, cart: dict[str, int]) -> int:
        cents = sum(PRODUCTS[key].cents * quantity for key, quantity in cart.items())
        return cents + 500 if cart and "wrong-total" in self.bugs else cents

    def orders(self) -> dict[int, ShopOrder]:
        with self._lock:
            return dict(self._orders)

    def place(self, order: ShopOrder) -> int:
        with self._lock:
            number = max(self._orders) + 1
            self._orders[number] = order
            return number
