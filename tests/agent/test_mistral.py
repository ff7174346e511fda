"""What is peculiar to Mistral. The tests in providers/ run with it as well."""

from tests.support.model import say


def test_the_small_model_answers_by_default(shop, model):
    model.will(say("Hello."))
    shop.member.chat("hi")
    assert model.requests[0]["model"] == "mistral-small-latest"


def test_thinking_is_given_back_in_later_turns(shop, model):
    thinking = {"type": "thinking", "thinking": [{"type": "text", "text": "Hmm."}]}
    model.will(say([thinking], [{"type": "text", "text": "Yes."}]), say("Still."))
    assert shop.member.chat("well?", session_id="s")["response"] == "Yes."
    shop.member.chat("sure?", session_id="s")
    assert model.requests[1]["messages"][2]["content"] == [thinking, {"type": "text", "text": "Yes."}]
