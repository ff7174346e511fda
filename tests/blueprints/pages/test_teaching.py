"""Aliases: those of listed values, and the chat's offer to save an unknown word as one."""

import json
import re
from html import unescape

import pytest

from records.errors import InvalidError
from tests.blueprints.pages.visiting import HTMX, Chat, signed_in, words
from tests.support.model import say
from tests.support.shop import DOCUMENT


def likely(html):
    """Each button's words, and what it sends."""
    found = re.findall(r'name="likely" value="([^"]*)">(.*?)</button>', html)
    return {words(label): unescape(value) for value, label in found}


def teach(chat, turn, status=200, **choice):
    form = {"session_id": chat.session_id, "turn": turn, **choice}
    with chat.client.post("/chat/words", data=form, headers=HTMX) as response:
        assert response.status_code == status, response.text
        return words(response.text)


def order_schema(shop):
    return next(each for each in shop.admin.request("GET", "/api/v1/app").json["schemas"] if each["name"] == "Order")


def with_aliases(aliases, field="status"):
    order = DOCUMENT["schemas"][1]
    attributes = [each | {"value_aliases": aliases} if each["name"] == field else each for each in order["attributes"]]
    return {"schemas": [order | {"attributes": attributes}]}


def test_a_click_saves_the_word_for_everyone_and_asks_again(shop):
    chat = Chat(shop.admin)
    chat.send("list orders")
    offered = likely(chat.send("only the zorgy ones"))
    assert list(offered) == [f"{value} status of orders" for value in ("open", "shipped", "cancelled")]
    assert likely(chat.reloaded()) == offered

    answer = teach(chat, 2, likely=offered["shipped status of orders"])
    assert "now means shipped (status of orders)" in answer
    assert "where status is shipped" in answer
    assert order_schema(shop)["attributes"][1]["value_aliases"] == {"shipped": ["zorgy"]}
    assert shop.sales.chat("zorgy orders")["tool_calls"][0]["result"]["items"][0]["number"] == 2
    reloaded = chat.reloaded()
    assert (likely(reloaded), "/admin/entities/order/field?name=status" in reloaded) == ({}, True)
    assert "has gone on" in teach(chat, 2, 409, likely=offered["open status of orders"])

    assert list(likely(chat.send("which kustomers have no email"))) == ["customers"]
    teach(chat, 4, likely=likely(chat.reloaded())["customers"])
    assert shop.admin.chat("list kustomers")["tool_calls"][0]["result"]["total"] == 3
    assert shop.admin.view.entity("customer").aliases == ("kustomers",)
    assert likely(chat.send("orders for Zorblax")) == {}


def test_only_an_administrator_teaches_and_an_alias_shows_no_hidden_field(shop):
    before = shop.sales.chat("total glorp of orders")["response"]
    seller = Chat(shop.sales, "other")
    assert "/chat/words" not in seller.send("total glorp of orders")
    teach(seller, 1, 403, picked=json.dumps(["order", "total", None]))

    chat = Chat(shop.admin)
    html = chat.send("total glorp of orders")
    assert list(likely(html))[:2] == ["total field of orders", "cost field of orders"]
    assert "Choose what “glorp” means" in teach(chat, 1, 422)
    teach(chat, 1, 409, picked='["order","uuid",null]')
    assert "164" in teach(chat, 1, picked=unescape(re.search(r'value="([^"]*)">Orders › Cost<', html)[1]))
    assert shop.sales.chat("total glorp of orders")["response"] == before
    assert "glorp" not in shop.sales.request("GET", "/ai/v1/tools").text
    assert "glorp" in shop.admin.request("GET", "/ai/v1/tools").text


def test_a_value_s_aliases_go_round_the_api_and_the_form_and_reach_a_model(shop, model):
    written = {"SHIPPED": ["sent", "on its way"]}
    assert shop.admin.request("PUT", "/api/v1/app", with_aliases(written)).status_code == 200
    assert order_schema(shop)["attributes"][1]["value_aliases"] == written
    model.will(say("Hello."))
    shop.admin.chat("orders")
    assert "sent or on its way means shipped" in model.offered()["search_order"]["description"]

    client, address = signed_in(shop.admin), "/admin/entities/order/field?name=status"
    assert "sent (for shipped)" in client.get("/admin/entities/order").text

    def retype(text):
        shown = unescape(re.search(r'name="shown" value="([^"]*)"', client.get(address).text)[1])
        return client.post(address, data=json.loads(shown) | {"shown": shown, "value_aliases": text})

    assert "needs a value, a colon and its words" in retype("live").text
    assert retype("open: live, current\r\nshipped:").status_code == 303
    assert order_schema(shop)["attributes"][1]["value_aliases"] == {"open": ["live", "current"]}
    retype("")
    assert "value_aliases" not in order_schema(shop)["attributes"][1]

    for document, cause in [
        (with_aliases({"lost": ["gone"]}), '"lost", which is not one of its values. They are: open, shipped'),
        (with_aliases({"1": ["one"]}, "number"), "It lists no text values"),
        (with_aliases({"open": ["Shipped"]}), '"Shipped" is a value of status'),
        (with_aliases({"open": [" "]}), "needs a letter or a digit"),
    ]:
        with pytest.raises(InvalidError, match=cause):
            shop.world.apply(document)


def test_over_the_api_a_near_word_is_a_numbered_choice_that_continues_the_turn(shop):
    asked = shop.sales.chat("which kustomers have no email")
    assert asked["choices"] == [{"number": 1, "label": "List customers where email is empty"}]
    [call] = shop.sales.chat("1", session_id=asked["session_id"])["tool_calls"]
    assert [each["name"] for each in call["result"]["items"]] == ["Zürich Tools"]
