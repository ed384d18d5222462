"""Reading pictures and documents, and making their masked copies. `service.Attachments` is the way in."""
