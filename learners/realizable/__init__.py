"""The realizable learners. Each decision rule runs on either the literal or the incremental quantities."""
