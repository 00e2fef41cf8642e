"""Which families are trained on. Whole homology groups go to one side or the other."""

import csv
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

# The families that HMMER finds related (E < 0.1) to a sample in sample_data. 1aoeA is a DHFR.
_RELATIVES_OF_SAMPLES = {"1aoeA"}


@dataclass(frozen=True)
class Entry:
    """One family of the index. `relatives` counts its group's families, itself included."""

    folder: Path
    kind: str
    relatives: int
    is_held_out: bool


def read_index(data: Path) -> list[Entry]:
    """The families in `data`, from its index.csv of family, kind and homology group.

    A group is held out if it has a family under `check/`, or a relative of a bundled sample. Those
    groups have few enzymes, so every tenth group that has only enzymes is held out as well.
    """
    with (data / "index.csv").open(encoding="utf-8") as file:
        index = list(csv.DictReader(file))
    held_out = {
        row["group"]
        for row in index
        if row["family"].startswith("check/") or row["family"] in _RELATIVES_OF_SAMPLES
    }
    mixed = {row["group"] for row in index if row["kind"] != "enzyme"}
    held_out |= {row["group"] for row in index if int(row["group"]) % 10 == 1} - mixed
    present = [row for row in index if (data / row["family"]).is_dir()]
    sizes = Counter(row["group"] for row in present)
    return [
        Entry(data / row["family"], row["kind"], sizes[row["group"]], row["group"] in held_out)
        for row in present
    ]
