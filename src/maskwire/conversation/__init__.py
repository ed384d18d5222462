"""Which table a request belongs to, what it inherits, and what its reply may restore. Nothing here does I/O.

These hold after every request, whatever restarts, forks, trims or races:

1. A table has one owner: a caller at one provider, and the end user if the request names one.
2. Within a table a placeholder has one meaning, for good. Where the provider may know it as something else, it is
   doubtful, and a doubtful placeholder is never restored.
3. A reply to a named request may restore the whole table. Any other reply may restore only the values that its
   request carried, itself or through its links.
4. A message in its old place goes exactly as it went before. In any other place it is a new message, which still
   brings along the values that were masked or restored in it.
5. The model's own words go back as it wrote them.
6. A plan depends only on the request and on stored records, never on a cache. It is valid only if its record is
   the next request in its conversation's log; otherwise the request is planned again.

A request takes these steps: `outline` describes it, `search` asks the store for the conversations that bear on
it, `lineage` says how it relates to them, `plan` decides what is sent and recorded, `rights` limits its reply,
and `replies` records what came back.
"""
