"""Finds the login form: on the page, behind a Sign in link, or split over two screens."""

from qagent.core import moves as m
from qagent.core.resolver import Answer, Declined
from qagent.core.snapshot import Node
from qagent.core.template import credential
from qagent.language.words import senses, terms
from qagent.resolve.page import Page, common_ancestor, form_of, markup
from qagent.resolve.scoring import names

_SIGN_IN = senses(terms("login"))
_SIGN_OUT = senses(terms("logout"))
_ONWARD = senses(terms("login next continue submit enter go"))
_IDENTITY = senses(terms("user username email mail login account identifier phone id name"))
_NOT_IDENTITY = senses(terms("search captcha code newsletter subscribe"))
_CODE = senses(terms("code otp totp token verification 2fa mfa authenticator passcode digit"))
_CONFIRMING = senses(terms("verify confirm code"))
_MOST_LINKS_FOLLOWED = 2
_WIDEST_BOX = 80


def _words(node: Node) -> frozenset[str]:
    labels = " ".join(name for name, _ in names(node))
    return senses(terms(f"{labels} {node.attributes.get('type', '')} {node.attributes.get('autocomplete', '')}"))


def _nearest(nodes: list[Node], to: Node) -> Node | None:
    def distance(node: Node) -> tuple[int, int]:
        return -len(list(common_ancestor(node, to).ancestors())), abs(node.ref - to.ref)

    return min(nodes, key=distance, default=None)


def code_boxes(page: Page) -> list[Node]:
    """The field for a one-time code, or its row of boxes."""
    fields = [node for node in page.front.subtree() if node.shown and node.tag == "input" and "editable" in node.flags]
    narrow = [node for node in fields if node.box.width <= _WIDEST_BOX]
    if 4 <= len(narrow) <= 8 and len({node.box.y for node in narrow}) == 1:
        return narrow
    named = [node for node in fields if (_words(node) | markup(node)) & _CODE]
    return named if len(named) == 1 else []


def pick_of(boxes: list[Node]) -> m.Pick:
    return m.Pick((m.Hop(tuple(box.ref for box in boxes), family=len(boxes) > 1),))


class Login:
    def __init__(self, page: Page, role: str, done: tuple[m.Move, ...], *, has_totp: bool = False) -> None:
        self.has_totp = has_totp
        self.sent_password = any(getattr(move, "value", None) == credential(role, "password") for move in done)
        self.page = page
        self.role = role
        self.named = any(isinstance(move, m.Fill) for move in done)
        self.clicks = sum(isinstance(move, m.Click) for move in done)
        nodes = [node for node in page.front.subtree() if node.shown]
        fields = [node for node in nodes if "editable" in node.flags and node.tag == "input"]
        self.passwords = [node for node in fields if node.attributes.get("type") == "password"]
        self.others = [node for node in fields if node not in self.passwords]
        self.others = [node for node in self.others if not (_words(node) | markup(node)) & _NOT_IDENTITY]
        self.pressable = [node for node in nodes if node.role in ("button", "link", "menuitem", "tab")]

    def answer(self) -> Answer:
        if self.sent_password:
            return self._with_code()
        if not self.named and any(senses(terms(node.name)) >= _SIGN_OUT for node in self.pressable):
            return Answer((m.SignedIn(),))
        ways_in = [node for node in self.pressable if senses(terms(node.name)) - {"up", "or", "signup"} == _SIGN_IN]
        ways_in = (
            ways_in or [node for node in self.pressable if senses(terms(node.name)) & _words(node) >= _SIGN_IN][:2]
        )
        if password := self._password():
            return self._with_password(password)
        if self.named:
            if self.page.snapshot.flagged("error"):
                return Answer((m.Message("error", negated=True),), finished=False)
            raise Declined("no password field came after the user name", page_may_help=True)
        identities = [node for node in self.others if (_words(node) | markup(node)) & _IDENTITY]
        says_so = (
            self.clicks or self.page.subject >= _SIGN_IN or any(_words(one) >= _SIGN_IN for one in self.page.headings)
        )
        if len(identities) == 1 and says_so:
            return Answer((self._type(identities[0], "username"), self._submit(identities[0])), finished=False)
        if (
            ways_in
            and self.clicks < _MOST_LINKS_FOLLOWED
            and all(one.name == ways_in[0].name or one.does_the_same_as(ways_in[0]) for one in ways_in)
        ):
            return Answer((m.Click(m.Pick.of(ways_in[0].ref)),), finished=False)
        raise Declined(
            "the page has no login form and no plain way to one",
            wording='a step before it that opens the form, such as {"action": "navigate", "target": "/login"}',
            page_may_help=True,
        )

    def _password(self) -> Node | None:
        """The field of a login form, and not of a form for signing up."""
        for field in self.passwords:
            form = form_of(field)
            alone = sum(form_of(other) is form for other in self.passwords) == 1
            buttons = [node for node in self.pressable if "submits" in node.flags and form_of(node) is form]
            signs_up = buttons and all("signup" in _words(node) or "add" in _words(node) for node in buttons)
            if alone and not signs_up:
                return field
        return None

    def _with_password(self, password: Node) -> Answer:
        before = [node for node in self.others if node.ref < password.ref and form_of(node) is form_of(password)]
        likely = [node for node in before if (_words(node) | markup(node)) & _IDENTITY]
        identity = _nearest(likely or before, password)
        name = (self._type(identity, "username"),) if identity and not (self.named and identity.value) else ()
        moves = (*name, self._type(password, "password"), self._submit(password))
        return Answer(moves, finished=False) if self.has_totp else Answer((*moves, m.SignedIn()))

    def _with_code(self) -> Answer:
        if not (boxes := code_boxes(self.page)):
            return Answer((m.SignedIn(),))
        submit = self._submit(boxes[-1], _ONWARD | _CONFIRMING)
        button = submit.target if isinstance(submit, m.Click) else None
        return Answer((m.EnterCode(pick_of(boxes), credential(self.role, "totp"), button, submits=True), m.SignedIn()))

    def _type(self, field: Node, what: str) -> m.Fill:
        return m.Fill(m.Pick.of(field.ref), credential(self.role, what))

    def _submit(self, field: Node, onward: frozenset[str] = _ONWARD) -> m.Move:
        after = [node for node in self.pressable if node.ref > field.ref and node.role == "button"]
        own = [node for node in after if form_of(node) is form_of(field)]
        plain = [node for node in own if (words := senses(terms(node.name))) and words <= onward]
        sending = [node for node in own if "submits" in node.flags and node.attributes.get("type") == "submit"]
        button = _nearest(plain or (sending if len(sending) == 1 else []), field)
        return m.Click(m.Pick.of(button.ref)) if button else m.Press("Enter", m.Pick.of(field.ref))
