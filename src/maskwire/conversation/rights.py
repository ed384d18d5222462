"""What a reply may restore."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

from maskwire.conversation.outline import Outline
from maskwire.conversation.plan import Plan
from maskwire.conversation.state import Conversation
from maskwire.masking.placeholders import type_of
from maskwire.masking.policy import Policy
from maskwire.masking.stable import StableTable
from maskwire.masking.table import Table
from maskwire.masking.values import Form, Value


@dataclass(frozen=True, slots=True)
class TableRights:
    table: Table
    policy: Policy
    # The placeholders whose values the request carried. None stands for the whole table.
    carried: Collection[str] | None = None
    # Look-alikes that went to the provider as they were, because masking was off.
    unmasked_literals: Collection[str] = ()
    # The caller's stable placeholders, and those of this request, which may not be stored.
    stable: StableTable = field(default_factory=StableTable)
    own_stable: Mapping[str, Value] = field(default_factory=dict)

    @property
    def has_values(self) -> bool:
        return bool(
            (self.table.entries if self.carried is None else self.carried) or self.stable.entries or self.own_stable
        )

    @property
    def has_json_numbers(self) -> bool:
        return self.table.has_json_numbers or self.stable.has_json_numbers

    def value_of(self, placeholder: str) -> Value | None:
        value = self.table.entries.get(placeholder)
        if not value and type_of(placeholder) not in self.policy.one_way:
            return self.own_stable.get(placeholder) or self.stable.entries.get(placeholder)
        if not value or value.form is Form.DIGEST or value.is_itself or value.type in self.policy.one_way:
            return None
        if placeholder in self.table.doubtful or placeholder in self.unmasked_literals:
            return None
        return value if self.carried is None or placeholder in self.carried else None

    def is_left_on_purpose(self, placeholder: str) -> bool:
        value = self.table.entries.get(placeholder)
        if value and value.is_itself and placeholder not in self.table.doubtful:
            return True
        return placeholder in self.unmasked_literals or type_of(placeholder) in self.policy.one_way

    def may_hide_a_value(self, placeholder: str) -> bool:
        if placeholder in self.table.entries or placeholder in self.stable.retired:
            return True
        is_unaccounted_for = self.table.has_lost_values or placeholder in self.table.doubtful
        return is_unaccounted_for and type_of(placeholder) in self.policy.types


def rights_of(
    outline: Outline, conversation: Conversation, plan: Plan, policy: Policy, stable: StableTable
) -> TableRights:
    has_whole_table = outline.name and plan.is_masked
    return TableRights(
        conversation.table,
        policy,
        None if has_whole_table else plan.carried,
        plan.unmasked_literals,
        stable,
        plan.stable,
    )
