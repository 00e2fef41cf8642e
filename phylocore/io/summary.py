"""What was read, as plain data."""

from typing import Any

from phylocore.domain.family import Family


def describe_family(family: Family) -> dict[str, Any]:
    """`sequences` and `columns` count the file's rows and match columns, before any filter."""
    facts = {
        "sequences": family.input_depth,
        "columns": family.input_length,
        "kept_sequences": family.alignment.depth,
        "kept_columns": family.alignment.length,
        "alphabet": family.alignment.alphabet.name,
        "query": family.query_name,
    }
    if family.tree:
        facts["leaves"] = len(family.tree.leaves)
    if family.structure:
        facts["mapped_columns"] = int(family.structure.mapped.sum())
    return facts | {"notes": list(family.notes), "warnings": list(family.warnings)}
