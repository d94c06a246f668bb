"""Every English word that the built-in resolver knows. None may come from one particular app."""

from qagent.core.moves import State, Tone, Widget


def _set(words: str) -> frozenset[str]:
    return frozenset(word.replace("_", " ") for word in words.split())


def _by_word(groups: dict[str, str]) -> dict[str, str]:
    return {word: name for name, words in groups.items() for word in _set(words)}


ARTICLES = _set("the a an its their his her my your our this")
PRONOUNS = _set("me my you your it its their them i s")
STOP_WORDS = ARTICLES | _set("of to for that which is are was were be been has have had in on at with as by please")
NEGATORS = _set("not no never without nothing nobody no-one noone nowhere none neither nor cannot unable")
# A sentence with one of these says more than its names and numbers do.
QUALIFIERS = NEGATORS | _set(
    "or only more less fewer than least most except unless if when before after above below under over between"
    " about around every each all any same different other twice once again than"
)
IRREGULAR = {
    "chosen": "choose",
    "chose": "choose",
    "chooser": "choose",
    "picker": "pick",
    "sent": "send",
    "children": "child",
    "people": "person",
    "made": "make",
    "found": "find",
    "written": "write",
    "shown": "show",
    "hidden": "hide",
    "added": "add",
    "adding": "add",
}
_COUNTING = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen"
    " eighteen nineteen twenty"
)
_RANKS = "first second third fourth fifth sixth seventh eighth ninth tenth"
NUMBERS = {word: value for value, word in enumerate(_COUNTING.split())}
ORDINALS = {word: index for index, word in enumerate(_RANKS.split())} | {"last": -1}

COMPOUNDS = (
    "log in",
    "log out",
    "log on",
    "log off",
    "sign in",
    "sign out",
    "sign up",
    "check out",
    "user name",
    "e mail",
    "magnifying glass",
)
# Words that an interface uses for one and the same thing. A pair that ever differs, such as delete and archive, is out.
SYNONYMS = (
    "login signin logon",
    "logout signout logoff",
    "signup register",
    "delete remove destroy trash bin",
    "add create new plus",
    "edit modify change update pencil",
    "search find magnifier magnifyingglass",
    "settings preferences gear cog",
    "close dismiss",
    "choose pick",
    "cart basket",
    "previous prev",
    "picture image photo",
    "licence license",
    "colour color",
    "repeat confirm confirmation retype again",
    "complete done finished",
    "success successfully worked succeeded",
    "count counter",
    "account profile avatar",
    "pagination paginator pager",
)
# Verbs that a purpose may put for one another, though two labels with them can be two controls. The first send a form.
ALIKE_VERBS = (
    "submit save apply send run post",
    "copy duplicate clone",
    "add put file",
    "cancel discard abandon",
    "back return",
)
# In a purpose these say only that the control has to do with what follows.
IDLE_VERBS = _set("open show list display reveal view see lead link go goes take let say read hold enter type search")
# A label with one of these beyond what the step says is another control: "Delete all" is not "Delete".
CHANGES_MEANING = NEGATORS | _set("all and or another other as except every undo cancel confirm forgot reset")
# They add nothing to the name of a control.
FILLERS = _set("plain main small little big large normal regular ordinary visible collapsed") | _set(
    "red green blue grey gray black white yellow"
)

# What a step may call a control.
CONTROL_KINDS = _by_word(
    {
        "button": "button btn menu panel",
        "link": "link page",
        "icon": "icon arrow cross symbol chevron caret",
        "field": "field input box textbox text_box text_field input_field input_box bar",
        "editor": "editor text_editor rich_text_editor textarea text_area editing_area",
        "tick": "checkbox check_box tickbox tick_box tick radio radio_button switch toggle",
        "dropdown": "dropdown drop-down drop_down select select_box selector combobox combo_box picker",
        "tab": "tab",
        "option": "option menu_item menu_entry menu_option choice",
        "suggestion": "suggestion",
        "section": "section category",
        "column": "column column_heading column_header",
        "heading": "heading headline",
        "picture": "image picture photo thumbnail logo",
        "file": "file_picker file_input file_field file_chooser",
        "item": "row entry item card result line tile",
        "text": "text label",
    }
)
# What a step may call a part of the page.
REGION_KINDS = _by_word(
    {
        "header": "header top_bar navbar nav_bar page_header app_bar masthead",
        "footer": "footer page_footer",
        "sidebar": "sidebar side_bar side_menu side_panel side_nav left_menu left-hand_menu left_panel right_panel",
        "navigation": "navigation nav navigation_bar navigation_menu main_menu breadcrumb breadcrumbs",
        "dialog": "dialog dialogue modal popup pop-up overlay dialog_box modal_dialog lightbox",
        "menu": "menu dropdown drop-down dropdown_menu fly-out flyout popover",
        "toolbar": "toolbar",
        "table head": "table_header table_head header_row",
        "pagination": "pagination pager paginator",
        "form": "form",
        "message": "message toast notification alert banner notice snackbar",
        "section": "section panel area box filter widget pane block region group fieldset card bar summary",
    }
)
LISTING_KINDS = _by_word(
    {
        "table": "table grid",
        "list": "list listing results search_results result_list results_list",
        "options": "suggestions options autocomplete suggestion_list",
    }
)
# Nouns for a member of any list.
ITEM_NOUNS = _set("item row entry result record card line one element tile match")
WHOLE_PAGE = _set("page screen it app site window current_page")

MESSAGE_NOUNS = _set("message toast notification alert banner notice snackbar flash error warning confirmation")
TONES: dict[str, Tone] = {
    "success": "success",
    "successful": "success",
    "confirmation": "success",
    "error": "error",
    "failure": "error",
    "validation": "error",
    "warning": "warning",
}
WIDGETS: dict[str, Widget] = {
    **dict.fromkeys(_set("dialog dialogue modal popup pop-up dialog_box modal_dialog"), "dialog"),
    **dict.fromkeys(_set("spinner loader loading_spinner loading_indicator progress_bar loading"), "spinner"),
    **dict.fromkeys(_set("menu dropdown_menu"), "menu"),
    "table": "table",
    "form": "form",
}
# Each phrase with its state, and whether it denies that state.
STATES: dict[str, tuple[State, bool]] = {
    **dict.fromkeys(_set("checked ticked switched_on turned_on on"), ("checked", False)),
    **dict.fromkeys(_set("marked_as_done marked_as_completed marked_as_complete marked_done"), ("checked", False)),
    **dict.fromkeys(_set("unchecked unticked switched_off turned_off off"), ("checked", True)),
    **dict.fromkeys(_set("enabled clickable clicked"), ("enabled", False)),
    "pressed": ("pressed", False),
    **dict.fromkeys(_set("disabled greyed_out grayed_out"), ("enabled", True)),
    **dict.fromkeys(_set("selected the_selected_one the_current_one the_active_one highlighted"), ("selected", False)),
    **dict.fromkeys(_set("crossed_out struck_out struck_through strikethrough"), ("struck", False)),
    **dict.fromkeys(_set("bold in_bold written_in_bold shown_in_bold"), ("bold", False)),
    **dict.fromkeys(_set("italic in_italics written_in_italics"), ("italic", False)),
    **dict.fromkeys(_set("read-only readonly read_only"), ("editable", True)),
    "editable": ("editable", False),
    "expanded": ("expanded", False),
    "collapsed": ("expanded", True),
    "focused": ("focused", False),
    "required": ("required", False),
    "invalid": ("invalid", False),
}

# The `<classes>` of the grammar.
CLASSES = {
    "shown": _set(
        "shown visible displayed present there rendered open opened on_screen on_the_screen on_the_page loaded"
    ),
    "appears": _set("appear appears appeared exist exists show_up shows_up pop_up pops_up open opens load loads"),
    "gone": _set("gone hidden absent invisible missing closed dismissed filtered_out"),
    "vanishes": _set("disappear disappears disappeared vanish vanishes go_away goes_away close closes closed"),
    "shows": _set(
        "show shows showing display displays displaying contain contains containing include includes has have"
        " include hold holds carry carries lists names mention mentions give gives offer offers"
    ),
    "says": _set(
        "say says saying read reads confirm confirms confirming reports states counts tells_me warns explains"
    ),
    "leads": _set("opens shows lists displays reveals leads_to goes_to links_to says reads"),
    "see": _set("see sees"),
    "reader": _set("i we you user the_user"),
    "in": _set("in inside within on under among at"),
    "called": _set("called named titled labelled labeled"),
    "url": _set("url the_url address_bar the_address_bar path the_path page_url the_page_url the_current_url"),
    "address": _set("the_address address"),
    "title": _set("page_title the_page_title tab_title the_tab_title browser_title the_browser_title document_title"),
    "state": frozenset(STATES),
}
COPULAS = _set("is are am was were be been being get gets become becomes remain remains stay stays")
AUXILIARIES = _set("should must will can does do did to still now also again then already longer yet currently both")
# At the end of a sentence these change nothing.
AFTERTHOUGHTS = (("any", "more"), ("anymore",), ("now",), ("again",), ("too",), ("as", "well"), ("anywhere",), ("yet",))
KEYS = {
    "return": "Enter",
    "esc": "Escape",
    "ctrl": "Control",
    "cmd": "Meta",
    "command": "Meta",
    "del": "Delete",
    "spacebar": "Space",
    "option": "Alt",
    **{way: f"Arrow{way.title()}" for way in ("up", "down", "left", "right")},
    **{
        key.lower(): key
        for key in _set("Enter Escape Tab Space Backspace Delete Home End PageUp PageDown Insert Shift Control Alt")
        | _set("Meta ControlOrMeta ArrowUp ArrowDown ArrowLeft ArrowRight")
    },
}
