"""Reads a question whose parts stand in any order: as phrases, put together over the schema's references.

spans      the leaves of a chart: `names`, as `linking` finds them; `values`; and `small_words`
phrases    with `predicates`, `times`, `versus` and `orders`, the grammar that makes one of `pieces` of each phrase
sequences  the likeliest ways to cover every word with pieces and small words
joins      how the entities of a sequence are connected
conditions its tests as one filter, under the `scoping` of "not" and "or"
forms      its `parts` as a query: `listings` or `summaries`
"""
