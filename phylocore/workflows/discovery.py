"""Finding the families in a folder, a set of uploads, or a manifest (a table of file paths)."""

import ntpath
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from zipfile import ZipFile, is_zipfile

from phylocore.domain.errors import InputError
from phylocore.formats.archives import own_files
from phylocore.formats.source import ORIGIN_ENDING, Source
from phylocore.formats.tables import only_sheet, read_sheets
from phylocore.sources.web import ALPHAFOLD

_COMPRESSION = re.compile(r"\.(gz|bz2|xz|zst)$", re.IGNORECASE)
_ENDINGS = {
    "tree": "nwk newick nw tre tree treefile nhx contree besttree phyloxml xml",
    "structure": "pdb pdb1 pdb2 ent cif mmcif",
    "alignment": "fasta fa fas faa fna fst afa mfa a2m a3m sto stk sth stockholm aln ali clw "
    "clustal phy phylip nex nexus nxs msa psicov pir meg msf",
}
_ROLES = {ending: role for role, endings in _ENDINGS.items() for ending in endings.split()}
_ALIGNMENT_START = re.compile(rb"(\xef\xbb\xbf)?\s*(>|# ?STOCKHOLM|CLUSTAL|#\d)")
# What IQ-TREE, RAxML and ColabFold add to a family's name, before the file's own ending.
_ADDED = re.compile(
    rf"(\.({_ENDINGS['alignment'].replace(' ', '|')}))?"
    r"(\.(uniqueseq|varsites|reduced|splits|best_scheme|best_model|raxml(\.reduced)?|result)"
    r"|_(?P<raw>un)?relaxed_rank_(?P<rank>[0-9]{1,4})_.*)?$",
    re.IGNORECASE,
)
# Files that are used only if there is no other: a consensus tree, a thinned alignment, an archive.
_SECOND_BEST = re.compile(r"\.(contree|zip|(uniqueseq|varsites|reduced)\.phy)$")
_NO_ALIGNMENT = re.compile(r"\.(splits|best_scheme|best_model)\.nex$")
# ColabFold keeps its raw searches in folders named after the job.
_SEARCH_FOLDER = re.compile(r"(.+?)_(env|all|pair(greedy|complete)?)(-\w+)?")
_FILE_COLUMNS = ("alignment", "tree", "structure", "mutants")


@dataclass
class Found:
    """One family's files, keyed by their role, which is the name of a field of `Inputs`.

    `query` is the query that a manifest names. `problem`, if not empty, says why the family cannot
    be analysed.
    """

    name: str
    sources: dict[str, Source] = field(default_factory=dict)
    query: str | None = None
    problem: str = ""


def find_families(path: Path) -> tuple[list[Found], list[str]]:
    """The families of a folder or a manifest, and the names of the files skipped.

    Each subfolder is taken as one family, unless it is hidden or holds results or ColabFold's raw
    searches. Raises `InputError` if the path is missing, or is a folder with no alignment.
    """
    if path.is_file():
        return _unique(_read_manifest(path)), []
    if not path.is_dir():
        raise InputError(f"{path} was not found. Give a folder of alignments, or a manifest.")
    families, skipped = group_files(_files_in(path))
    for folder in sorted(path.iterdir()):
        is_output = (folder / "summary.json").exists() or (folder / "triage.csv").exists()
        search = _SEARCH_FOLDER.fullmatch(folder.name)
        is_search = search and (path / f"{search[1]}.a3m").exists()
        if folder.is_dir() and not (folder.name.startswith(".") or is_output or is_search):
            inside, passed_over = group_files(_files_in(folder), family=folder.name)
            families += inside
            skipped += [f"{folder.name}/{name}" for name in passed_over]
    if not families:
        raise InputError(f"{path} holds no alignments. Give the folder that has them.")
    return _unique(families), skipped


def group_files(sources: Iterable[Source], family: str = "") -> tuple[list[Found], list[str]]:
    """The families among some files, and the names of the files that belong to none.

    A family is an alignment with the files that share its stem. If `family` is given, all the files
    belong to one family of that name, whatever their stems.
    """
    groups, skipped = sort_files(sources, family)
    families = [found for found in groups if "alignment" in found.sources]
    strays = (found for found in groups if "alignment" not in found.sources)
    return families, skipped + [each.name for found in strays for each in found.sources.values()]


def sort_files(sources: Iterable[Source], family: str = "") -> tuple[list[Found], list[str]]:
    """The files in groups as for `group_files`, but keeping the groups that lack an alignment."""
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
        for role, files in roles.items():
            best = min(map(_preference, files))
            skipped += [source.name for source in files if _preference(source) != best]
            roles[role] = [source for source in files if _preference(source) == best]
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
    paths = (path for path in sorted(folder.iterdir()) if not path.name.endswith(ORIGIN_ENDING))
    return [Source.of(path) for path in paths if path.is_file() and not path.name.startswith(".")]


def stem_and_role(source: Source) -> tuple[str, str | None]:
    """The family name that a file's name implies, and the file's role, or None if it has none.

    The role is alignment, tree, structure or query_sequence. It is told by the file's ending or
    origin, or else by its first bytes.
    """
    name = _without_compression(source.name)
    role, stem = _role_by_ending(name.name), name.stem
    if source.origin and source.origin.service == ALPHAFOLD.name and name.suffix == ".fasta":
        return stem, "query_sequence"
    if name.suffix == ".zip" and is_zipfile(source.path):
        with ZipFile(source.path) as archive:
            role = "alignment" if "alignment" in map(_role_by_ending, own_files(archive)) else None
    elif not role:
        with source.path.open("rb") as file:
            role = "alignment" if _ALIGNMENT_START.match(file.read(200)) else None
    added = _ADDED.search(stem)
    # IQ-TREE writes family.fasta.treefile, but a file called family.aln.fasta keeps its stem.
    if added and added.start() and (role == "tree" or added[3]):
        stem = stem[: added.start()]
    return stem, None if _NO_ALIGNMENT.search(name.name) else role


def _without_compression(name: str) -> Path:
    return Path(_COMPRESSION.sub("", name))


def _role_by_ending(name: str) -> str | None:
    return _ROLES.get(_without_compression(name).suffix[1:].lower())


def _preference(source: Source) -> tuple[bool, int, bool]:
    """A sort key for rival files in one role, of which the lowest is used.

    It puts `_SECOND_BEST` files last, and prefers ColabFold's first rank and its relaxed models.
    """
    path = _without_compression(source.name)
    added = _ADDED.search(path.stem)
    assert added
    return bool(_SECOND_BEST.search(path.name)), int(added["rank"] or 0), bool(added["raw"])


def manifest_rows(path: Path) -> Sequence[Sequence[str]]:
    """The cells of a manifest or of a list of accessions, row by row, with any titles."""
    sheets = read_sheets(
        Source.of(path), is_list=lambda lines: "alignment" in map(str.lower, lines)
    )
    return only_sheet(sheets, path.name).rows


def _read_manifest(path: Path) -> list[Found]:
    rows = manifest_rows(path)
    titles = [[cell.strip().lower() for cell in row] for row in rows]
    start = next((number for number, row in enumerate(titles) if "alignment" in row), None)
    if start is None:
        raise InputError(
            f"{path.name} has no column named alignment. A manifest is a table with that column "
            "and, if wanted, family, tree, structure, mutants and query. A list of accessions "
            "will do too."
        )
    families = []
    for row in rows[start + 1 :]:
        cells = {title: cell.strip() for title, cell in zip(titles[start], row, strict=False)}
        if cells.get("alignment"):
            paths = {
                role: cells[role].replace("\\", "/") for role in _FILE_COLUMNS if cells.get(role)
            }
            sources = {role: Source.of(path.parent / name) for role, name in paths.items()}
            stem = _without_compression(sources["alignment"].name).stem
            families.append(Found(cells.get("family") or stem, sources, cells.get("query") or None))
    return families


def folder_name(family: str) -> str:
    """A family's name, made safe as one part of a path on any system."""
    name = re.sub(r'[<>:"/\\|?*\x00-\x1f]|^\.|[. ]$', "_", family[:120])
    # Windows keeps names such as AUX and CON, which are gene names too, for devices.
    return "_" * ntpath.isreserved(name) + name


def _unique(families: list[Found]) -> list[Found]:
    """The families, with a problem set on those whose folder names collide.

    Some file systems ignore case, so names that differ only in case collide too.
    """
    by_folder = defaultdict(list)
    for found in families:
        by_folder[folder_name(found.name).casefold()].append(found)
    for rivals in by_folder.values():
        for found in rivals if len(rivals) > 1 else ():
            found.problem = (
                f"Names collide: {len(rivals)} families are called {found.name}. Rename one."
            )
    return families
