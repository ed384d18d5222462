"""Which label stands over which value. A layout knows nothing of what labels mean, or of what a value looks like.

Each reader takes the page and one mention of a label, and yields the places where its value may be.
"""

from maskwire.detect.layouts import complaints, dialogue, forms, pairs, records, sentences, tables
from maskwire.detect.layouts.slots import Layout

# These read every column at once, so a mention in a table's header is given to no other layout.
TABLES: dict[str, Layout] = {
    "html-table": records.html_table,
    "rows": records.rows_under_names,
    "table": tables.text_table,
}
LAYOUTS: dict[str, Layout] = {
    "console": dialogue.result_below,
    "assignment": pairs.assignment,
    "call": pairs.call,
    "directive": pairs.directive,
    "element": forms.element,
    "form-field": forms.value_beside,
    "snapshot": forms.next_node,
    "object": forms.main_member,
    "next-cell": forms.next_cell,
    "line-below": forms.lines_below,
    "error-message": complaints.value_for_field,
    "sentence": sentences.rest_of_sentence,
    "sentence-before": sentences.value_first,
    "question": dialogue.answer_below,
    "command": dialogue.output_below,
    "nearby": sentences.nearby,
}
