"""`submitForm` sends what was asked for, as a visitor could have, or nothing."""

from urllib.parse import urlsplit

from ago_asgi.testing import FunctionCall

SCRIPT = """
    import { submitForm } from "/ago/helpers.js";
    ago.register(submitForm);
    const { gift, note } = document.forms[0].elements;
    gift.onchange = () => queueMicrotask(() => (note.hidden = !gift.checked));
"""
FORM = """<form action="/pages/sent">
    <input name=website hidden> <input name=code minlength=2 maxlength=3> <input type=date name=day>
    <input type=range name=stars max=5 value=1>
    <select name=size><option>S<option>M<option disabled>XL</select>
    <select name=tags multiple><option>a<option value=2>Bee<option selected>c</select>
    <input type=radio name=ship value=post checked> <label><input type=radio name=ship value=van hidden>Courier</label>
    <input type=checkbox name=gift> <input name=note hidden> <input type=checkbox name=news checked>
    <button name=action value=save>Save</button> <button name=action value=delete>Delete</button>
</form>"""
RUN = (
    "(values) => ago.executeClientFunction('submitForm', { selector: 'form', values }).catch(({ message }) => message)"
)


def test_each_kind_of_field_takes_a_value_as_a_person_would_say_it(open_tab, fake):
    tab = open_tab(SCRIPT, body=FORM)
    values = {"code": "abc", "day": " 2030-01-02", "size": "m", "tags": ["a", "bee"], "ship": "courier"}
    values |= {"gift": True, "note": "Hi", "news": "No"}
    fake.script(FunctionCall("submitForm", {"selector": "form", "values": values}), "Sent.")

    with tab.page.expect_navigation(url="**/pages/sent?*"):
        tab.send()

    sent = "website=&code=abc&day=2030-01-02&stars=1&size=M&tags=a&tags=2&ship=van&gift=on&note=Hi&action=save"
    assert urlsplit(tab.page.url).query == sent


def test_a_value_that_a_visitor_could_not_have_given_is_refused_with_the_reason(open_tab):
    tab = open_tab(SCRIPT, body=FORM)

    for values, reason in [
        ({"website": "spam"}, 'no field "website"'),
        ({"code": "long"}, "at most 3 characters"),
        ({"code": "a"}, "at least 2 characters"),
        ({"code": {"a": 1}}, "not an object"),
        ({"day": "3 Jan 2030"}, "type date"),
        ({"stars": 9}, "type range"),
        ({"size": "XL"}, 'no choice "XL". It has: S, M.'),
        ({"size": ["S", "M"]}, "at most 1"),
        ({"ship": "air"}, 'no choice "air"'),
        ({"ship": None}, "does not let"),
        ({"gift": "perhaps"}, 'no choice "perhaps"'),
    ]:
        assert reason in tab(RUN, values)

    tab("document.querySelector('button').disabled = true")
    assert tab(RUN, {}) == {"submitted": False, "error": "The form's button is disabled."}
    assert tab.page.url.endswith("/pages/home")


def test_no_value_is_changed_on_its_way_into_a_field(open_tab):
    body = """<form lang=de onsubmit="return false"><input type=checkbox name=gift><input name=note hidden>
        <input type=number step=any name=count> <input name=price> <input type=email name=mail>
        <input type=password name=secret></form>"""
    tab = open_tab(SCRIPT, body=body)

    assert "could mean 1500 or 1.5" in tab(RUN, {"count": "1.500"})
    assert "too many digits" in tab(RUN, '{"price": 12345678901234567890}')
    assert "cannot hold" in tab(RUN, {"secret": "a\n"})
    tab(RUN, {"count": "1.234,5", "price": 1.234, "mail": "anna@müller.de", "secret": " a "})

    held = tab("Object.fromEntries(new FormData(document.forms[0]))")
    assert held == {"note": "", "count": "1234.5", "price": "1,234", "mail": "anna@müller.de", "secret": " a "}
