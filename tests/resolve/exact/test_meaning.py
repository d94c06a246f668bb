"""A check means its sentence: it passes where that is true, and fails on a page that only has the words."""

import pytest
from support import click, verify
from support.live_steps import Walker


def table(*rows, head=("Boat", "State", "Crew")):
    body = "".join("<tr>" + "".join(f"<td>{cell}" for cell in row) for row in rows)
    return f"<table><thead><tr>{''.join(f'<th>{name}' for name in head)}<tbody>{body}</table>"


def boxes(*rows):
    """A table of plain boxes, whose first row is its header."""
    head, *lines = ("".join(f"<div style=flex:1>{cell}</div>" for cell in row) for row in rows)
    body = "".join(f"<div style=display:flex>{line}</div>" for line in lines)
    return f"<div><div style=display:flex;font-weight:bold>{head}</div>{body}</div>"


def fact(label, value, more=""):
    return f"<dl><dt>{label}<dd>{value}</dl>{more}"


def answers(markup, before=""):
    return f"""<button onclick="out.innerHTML = `{markup}`">Save</button><div id=out></div>{before}"""


TERN, SKUA, AUK = ("Tern", "Ready", 2), ("Skua", "Laid up", 9), ("Auk", "Ready", 10)
FLEET = table(TERN, SKUA, AUK)
STACK = "<div style=display:flex;flex-direction:{}><div>Tern</div><div>Auk</div></div>"
ROWSPAN = "<table><tr><th>Pier<th>Boat<tr><td rowspan=2>{}<td>Tern<tr><td>Skua<tr><td>{}<td>Auk</table>"
# Each sentence, with a page on which it is true and one on which it is false.
PAIRS = {
    'the State of the row for Skua is "Ready"': tuple(
        table(*((f"<button>{name}</button>", state, 1) for name, state in (("Tern", "Ready"), ("Skua", skua))))
        for skua in ("Ready", "Sold")
    ),
    'the value of "Time at sea" is "2 h"': tuple(
        f"<div style=display:flex><div>Time at sea:</div><div>{time}</div></div>" for time in ("2 h", "12 h")
    ),
    'the row for Auk shows "Ready" and "Kai"': tuple(
        table((1, "Tern", "Sold", "Kai"), (2, "Auk", "Ready", who), head=("#", "Boat", "State", "Skipper"))
        for who in ("Kai", "Lea")
    ),
    'the table has the columns "Boat", "State" and "Crew"': (
        FLEET,
        table(TERN, head=("Boat", "State", "Age")) + "Crew",
    ),
    'the row for Tern shows "Ready" and "2"': (FLEET, table(("Tern", "Ready", 3), ("Auk", "Ready", 2))),
    "3 boats are listed": tuple(f"<p>3 boats found</p><ul><li>Tern<li>Skua{more}</ul>" for more in ("<li>Auk", "")),
    'the fee of the "Tern" is "$89"': tuple(
        f"<div><div class=b><h3>Tern</h3><div>Fee: <s>$99</s> <b>{fee}</b></div></div>"
        "<div class=b><h3>Auk</h3><div>Fee: <b>$89</b></div></div></div>"
        for fee in ("$89", "$98")
    ),
    'the row for Tern shows "Ready"': (FLEET, table(("Tern", "Not ready", 2), AUK)),
    'the row for Skua shows "Sold"': (table(("Skua", "Sold", 1)), table(("Skua", "<button>Mark sold</button>", 1))),
    'the row for Auk shows "Ready"': (FLEET, table(TERN, ("Auk", "Almost ready", 1))),
    "Tern is listed before Auk": (STACK.format("column"), STACK.format("column-reverse")),
    'the "Edit" link is shown': ("<a href=# title='Edit [e]'><img width=9 height=9></a>", "<a href=#>View</a>"),
    '"Moor at dusk" is shown': ("<div contenteditable>Moor at dusk</div>", "<textarea>Moor at dusk</textarea>"),
    "Rope is crossed out": tuple(
        f"<ul><li><input type=checkbox> {rope}<li><input type=checkbox> <b>Oar</b></ul>"
        for rope in ("<s>Rope</s>", "<b>Rope</b>")
    ),
    '"Find" has the value "Tern"': tuple(
        f"<label for=q><img alt=Find></label><input id=q value={boat}>" for boat in ("Tern", "Auk")
    ),
    'the value of "Class" is "A"': (fact("Class", "A"), fact("Class", "A-")),
    "the Firmware is 3.10": (fact("Firmware", "3.10"), fact("Firmware", "3.1")),
    "the Hold is less than 0": (fact("Hold", "-18 °C"), fact("Hold", "18 °C")),
    "the table is sorted by State": tuple(
        table(("Tern", first, 1), ("Auk", "55 min", 2)) for first in ("40 min", "2 h")
    ),
    'no row shows "Late"': (FLEET, table(("Tern", "<span style=padding:6px>Late</span><span>3 days</span>", 1))),
    'the row for Skua shows "Ready"': (
        table(TERN, ("Skua", "Ready", "")),
        table(TERN, ("Skua", "Sold", "<a href=#>Mark as ready</a>")),
    ),
    "Tern's row shows 'Ready'": (FLEET, table(("Tern", "Laid up", 2), AUK)),
    'the State of the row for Tern is "Ready"': (FLEET, table(("Tern", "Nearly ready", 2), AUK)),
    'the Boat of the first row is "Tern"': (FLEET, table(AUK, TERN)),
    'the Boat of the last row starts with "Au"': (FLEET, table(AUK, TERN)),
    'the 2nd row shows "Skua"': (FLEET, table(TERN, AUK, SKUA)),
    'the State of every row is "Ready"': (table(TERN, AUK), FLEET),
    'no row shows "Laid up"': (table(TERN, AUK) + "<p>Laid up</p>", FLEET),
    '2 rows show "Ready"': (FLEET, table(TERN, SKUA)),
    "the Crew of every row is at most 9": (table(TERN, SKUA), FLEET),
    "the table is sorted by Crew": (FLEET, table(AUK, TERN, SKUA)),
    "Tern and Auk are the only rows": (table(TERN, AUK), FLEET),
    "Gull is not listed": (FLEET, table(TERN, ("Gull", "Ready", 1))),
    "the Winter section has 1 row": (
        f"<h2>Summer</h2>{FLEET}<h2>Winter</h2>{table(TERN)}",
        f"<h2>Summer</h2>{table(TERN)}<h2>Winter</h2>{FLEET}",
    ),
    'the Owner of the row for Ida is "Max"': (
        boxes(("Hand", "Owner"), ("Ida", "Max"), ("Lou", "Kit")),
        boxes(("Hand", "Owner"), ("Ida", "Kit"), ("Max", "Ida")),
    ),
    'the Pier of the row for Skua is "East"': (ROWSPAN.format("East", "West"), ROWSPAN.format("West", "East")),
    "the balance is $24.00": (fact("Balance", "$24.00"), fact("Balance", "-$24.00")),
    "the fee is €204": (fact("Fee", "€204.00"), fact("Fee", "€1,204.00")),
    "the deposit is $50": (fact("Deposit", "$50"), fact("Deposit", "£50", "<p>Was $50")),
    "Uptime is above 90%": (fact("Uptime", "94%"), fact("Uptime", "84%", "<p>Aim: 90%")),
    'the value of "Berth" is "Paid"': (fact("Berth", "Paid"), fact("Berth", "Partly paid")),
    "the Bold button is pressed": ("<button aria-pressed=true>Bold", "<button aria-pressed=false>Bold"),
    "the checkbox in the row for Tern is checked": (
        table(("Tern", "<input type=checkbox checked>", 1), ("Auk", "<input type=checkbox>", 1)),
        table(("Tern", "<input type=checkbox>", 1), ("Auk", "<input type=checkbox checked>", 1)),
    ),
    'the Boat field contains "Tern"': (
        "<label>Boat <input value='Big Tern'>",
        "<label>Boat <input value=Auk></label><p>Tern",
    ),
    "there is a Launch button but no Haul button": ("<button>Launch", "<button>Launch</button><button>Haul"),
    'the page shows "Tern" "Auk"': (FLEET, table(TERN)),
    'the boat "Tern" is shown': ("<p>Tern", "<p>Auk"),
}
AFTER_SAVING = {
    "a success message appears": (
        answers("<p role=status style=color:green>Done"),
        answers("", "<p role=status style=color:green>Done"),
    ),
    "no error message is shown": (answers("<p>Fine"), answers("<p style=color:#c00>Pick a berth")),
    'a message shows "Berth booked"': (
        answers("<p role=status>Berth booked"),
        answers("<p role=status>No berth booked"),
    ),
}
PARAPHRASES = {
    "mooring is free": ("<p>Mooring is free.", "<p>Mooring is free for members who pay yearly."),
    "a message confirms that the berth was created": ("<p role=status>Berth created", "<h2>New berth</h2>"),
    "a message says that Tern was moved to East": (
        "<p role=status>Tern was moved from West to East",
        "<p role=status>Tern was moved from East to West",
    ),
    "a message says the licence has expired": (
        "<p role=status>Your licence has expired. Your permit is valid.",
        "<p role=status>Your permit has expired. Your licence is valid.",
    ),
    "a message says that 3 boats were moved": (
        "<p role=status>3 boats were moved",
        "<p role=status>1 of 3 boats were moved",
    ),
    "the berth has been booked": ("<p>The berth has been booked.", "<p>Once a berth has been booked, you can pay."),
}
# False on their page, and each passes if the word beside it is left out.
DROPPED = {
    "the sold Tern is listed": "sold",
    "Tern is shown in green": "green",
    "exactly three boats are open": "open",
    "there is no cookie for the visit": "cookie",
    "the console is tidy": "console",
}


@pytest.fixture(scope="module")
def on(module_project, module_server):
    with Walker(module_project) as walker:

        def walk(page, *steps, status=200):
            module_server.page("/fleet", f"<meta charset=utf-8><h1>Fleet</h1>{page}", status=status)
            return walker.walk("/fleet?from=/pier", *steps)

        yield walk


@pytest.mark.parametrize("sentence", [*PAIRS, *AFTER_SAVING])
def test_it_passes_where_it_is_true_and_fails_where_it_is_false(on, sentence):
    step = verify(sentence) if sentence in PAIRS else click("Save", expect=sentence)
    true, false = (on(page, step) for page in (PAIRS | AFTER_SAVING)[sentence])
    assert (true.verdict, false.verdict) == ("passed", "failed"), (true.message, false.message)


@pytest.mark.parametrize("sentence", DROPPED)
def test_a_word_that_no_check_uses_is_named(on, sentence):
    outcome = on(FLEET, verify(sentence))
    assert outcome.verdict == "declined"
    assert DROPPED[sentence] in outcome.message


@pytest.mark.parametrize("sentence", PARAPHRASES)
def test_a_paraphrase_does_not_pass_on_its_words_alone(on, sentence):
    true, false = PARAPHRASES[sentence]
    assert on(true, verify(sentence)).verdict == "passed"
    assert on(false, verify(sentence)).verdict != "passed"


def test_a_caption_in_a_drawing_takes_a_double_click(on):
    shape = "<rect width=90 height=30 fill=tan ondblclick=\"out.textContent = 'Opened'\"/>"
    page = f"<svg><g>{shape}<text x=9 y=20 pointer-events=none>Buoy</text></g></svg><p id=out>"
    assert on(page, "double-click Buoy", verify('"Opened" is shown')).verdict == "passed"


def test_a_plain_button_under_a_text_is_a_select(on):
    page = """<div><div>Rig</div><button id=rig onclick="rigs.hidden = false">Any</button></div>
        <div id=rigs hidden onclick="rig.textContent = 'Is ' + event.target.textContent"><p>Sloop<p>Ketch</div>"""
    assert on(page, 'select "Ketch" from Rig', verify('"Is Ketch" is shown')).verdict == "passed"


def test_the_one_card_that_a_search_leaves_is_still_listed(on):
    cards = "".join(f"<div class=boat><b>{name}</b><p>At sea</p></div>" for name in ("Tern", "Skua", "Auk"))
    page = f"<button onclick='boats.replaceChildren(boats.firstChild)'>Narrow</button><div id=boats>{cards}</div>"
    assert on(page, click("Narrow"), verify("Tern is listed but Auk is not")).verdict == "passed"


def test_what_a_flow_wrote_in_an_editor_is_not_shown(on):
    page = "<div contenteditable role=textbox aria-label=Log></div>"
    assert on(page, 'type "Calm" into Log', verify('"Calm" is shown')).verdict == "failed"


def test_a_page_is_not_reached_by_its_query_or_by_an_error_page(on):
    assert on("", verify("I am on /fleet")).verdict == "passed"
    assert on("", verify('the URL contains "/pier"')).verdict == "failed"
    assert on("", verify("I am on /fleet"), status=404).verdict == "failed"


@pytest.mark.parametrize(
    ("step", "kind"),
    [
        (click("Launch"), "Not on the page"),
        (click("Haul"), "Several fit"),
        (verify("Tern sails well"), "Not understood"),
    ],
)
def test_a_decline_says_which_kind_it_is(on, step, kind):
    page = table(("Tern", "<button>Haul</button>", 1), ("Auk", "<button>Haul</button>", 1))
    assert on(page, step).message.startswith(kind)


def test_no_things_of_a_kind_in_a_list_is_not_an_empty_list(on):
    page = "<section><h2>Cargo</h2><ul><li>Rope<li>Tar</ul></section>"
    assert on(page, verify("there are no nails in the cargo")).verdict != "failed"


def test_a_fields_own_label_comes_before_a_text_beside_another(on):
    page = "<div><span>Boat</span> <input></div><label>Boat: <input oninput='out.append(value)'></label><p id=out>"
    assert on(page, 'type "Auk" into Boat', verify('"Auk" is shown')).verdict == "passed"


def test_a_control_with_other_words_on_it_is_not_the_icon(on):
    assert on("<a href=# class=menu-button>Launch</a>", click("the menu icon")).verdict == "declined"


def test_a_message_with_no_tone_of_its_own_is_read_by_its_words_and_marked(on):
    step = click("Save", expect="a success message appears")
    assert "its words" in on(answers("<p role=alert>All done"), step).steps[0].interpreted
    for words in ("Could not be saved", "Nothing saved", "Partly saved", "Please complete the form"):
        assert on(answers(f"<p role=alert>{words}"), step).verdict != "passed"


def test_a_panel_that_is_not_marked_as_a_dialog_gets_no_wrong_verdict(on):
    page = "<div style='position:absolute;top:90px;left:90px;z-index:5;background:#eee'><b>Export</b><p>CSV</div>"
    assert on(page, verify('the "Export" dialog lists "CSV"')).verdict != "failed"
    assert on(page, verify('there is no "Export" dialog')).verdict != "passed"
