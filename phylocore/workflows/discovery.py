"""Finding the families in a folder, a manifest or a set of uploads."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from phylocore.domain.errors import InputError
from phylocore.formats.source import Source
from phylocore.formats.tables import read_rows

_COMPRESSION = re.compile(r"\.(gz|bz2|xz|zst)$", re.IGNORECASE)
_ENDINGS = {
    "tree": "nwk newick nw tre tree treefile nhx contree phyloxml xml",
    "structure": "pdb ent cif mmcif",
    "alignment": "fasta fa fas faa fna fst afa mfa a2m a3m sto stk sth stockholm aln ali clw "
    "clustal phy phylip nex nexus nxs msa psicov",
}
_ROLES = {ending: role for role, endings in _ENDINGS.items() for ending in endings.split()}
_ALIGNMENT_START = re.compile(rb"(\xef\xbb\xbf)?\s*(>|# ?STOCKHOLM|CLUSTAL|#\d)")
_FILE_COLUMNS = ("alignment", "tree", "structure", "mutants")


@dataclass
class Found:
    """A family's files by their field of `Inputs`, or the `problem` that stops it."""

    name: str
    sources: dict[str, Source] = field(default_factory=dict)
    query: str | None = None
    problem: str = ""


def find_families(path: Path) -> tuple[list[Found], list[str]]:
    """The families of a folder or a manifest, and the names of the files skipped."""
    if path.is_file():
        return _unique(_read_manifest(path)), []
    if not path.is_dir():
        raise InputError(f"{path} was not found. Give a folder of alignments, or a manifest.")
    families, skipped = group_files(_files_in(path))
    for folder in sorted(path.iterdir()):
        is_output = (folder / "summary.json").exists() or (folder / "triage.csv").exists()
        if folder.is_dir() and not folder.name.startswith(".") and not is_output:
            inside, passed_over = group_files(_files_in(folder), family=folder.name)
            families += inside
            skipped += [f"{folder.name}/{name}" for name in passed_over]
    if not families:
        raise InputError(f"{path} holds no alignments. Give the folder that has them.")
    return _unique(families), skipped


def group_files(sources: Iterable[Source], family: str = "") -> tuple[list[Found], list[str]]:
    """Each alignment, with the tree and structure that share its stem, or that share its
    folder if that is one `family`'s. Also the names of the files that belong to none."""
    groups, skipped = sort_files(sources, family)
    families = [found for found in groups if "alignment" in found.sources]
    strays = (found for found in groups if "alignment" not in found.sources)
    return families, skipped + [each.name for found in strays for each in found.sources.values()]


def sort_files(sources: Iterable[Source], family: str = "") -> tuple[list[Found], list[str]]:
    """As `group_files`, but a group may lack an alignment."""
    groups: dict[str, dict[str, list[Source]]] = defaultdict(lambda: defaultdict(list))
    skipped = []
    for source in sources:
        stem, role = stem_and_role(source)
        if role:
            groups[family or stem][role].append(source)
        else:
            skipped.append(source.name)
    families = []
    for name, roles in sorted(groups.items()):
        found = Found(name, {role: files[0] for role, files in roles.items()})
        for role, files in roles.items():
            if len(files) > 1:
                names = " and ".join(source.name for source in files)
                found.problem = (
                    f"Names collide: {names} could each be its {role}. Rename or move one."
                )
        families.append(found)
    return families, skipped


def _files_in(folder: Path) -> list[Source]:
    paths = sorted(folder.iterdir())
    return [Source.of(path) for path in paths if path.is_file() and not path.name.startswith(".")]


def stem_and_role(source: Source) -> tuple[str, str | None]:
    name = Path(_COMPRESSION.sub("", source.name))
    role, stem = _ROLES.get(name.suffix[1:].lower()), name.stem
    if role == "tree" and _ROLES.get(Path(stem).suffix[1:].lower()) == "alignment":
        stem = Path(stem).stem  # IQ-TREE writes family.fasta.treefile
    if not role:
        with source.path.open("rb") as file:
            role = "alignment" if _ALIGNMENT_START.match(file.read(200)) else None
    return stem, role


def _read_manifest(path: Path) -> list[Found]:
    rows = read_rows(Source.of(path))[0]
    titles = [[cell.strip().lower() for cell in row] for row in rows]
    start = next((number for number, row in enumerate(titles) if "alignment" in row), None)
    if start is None:
        raise InputError(
            f"{path.name} has no column named alignment. A manifest is a table with that column "
            "and, if wanted, family, tree, structure, mutants and query."
        )
    families = []
    for row in rows[start + 1 :]:
        cells = {title: cell.strip() for title, cell in zip(titles[start], row, strict=False)}
        if cells.get("alignment"):
            paths = {
                role: cells[role].replace("\\", "/") for role in _FILE_COLUMNS if cells.get(role)
            }
            sources = {role: Source.of(path.parent / name) for role, name in paths.items()}
            stem = Path(_COMPRESSION.sub("", sources["alignment"].name)).stem
            families.append(Found(cells.get("family") or stem, sources, cells.get("query") or None))
    return families


def folder_name(family: str) -> str:
    """A family's name, made harmless as one part of a path."""
    return re.sub(r'[<>:"/\\|?*\x00-\x1f]|^\.|[. ]$', "_", family)[:120]


def _unique(families: list[Found]) -> list[Found]:
    """Some file systems ignore case, so names that differ only in it collide too."""
    by_folder = defaultdict(list)
    for found in families:
        by_folder[folder_name(found.name).casefold()].append(found)
    for rivals in by_folder.values():
        for found in rivals if len(rivals) > 1 else ():
            found.problem = (
                f"Names collide: {len(rivals)} families are called {found.name}. Rename one."
            )
    return families
