"""The relay: guards, finding the conversation, masking, forwarding and restoring."""
