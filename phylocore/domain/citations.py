"""Published work that several modules, or the report itself, cite."""

PAPER = (
    "Rodriguez Horta E, Barrat-Charlaix P, Weigt M (2019). Toward inferring Potts models for "
    "phylogenetically correlated sequence data. Entropy 21:1090."
)
MORCOS = (
    "Morcos F et al. (2011). Direct-coupling analysis of residue coevolution captures native "
    "contacts across many protein families. PNAS 108:E1293."
)
WEIGT = (
    "Weigt M, White RA, Szurmant H, Hoch JA, Hwa T (2009). Identification of direct residue "
    "contacts in protein–protein interaction by message passing. PNAS 106:67."
)
DUNN = (
    "Dunn SD, Wahl LM, Gloor GB (2008). Mutual information without the influence of phylogeny "
    "or entropy dramatically improves residue contact prediction. Bioinformatics 24:333."
)
FAMSA = (
    "Deorowicz S, Debudaj-Grabysz A, Gudyś A (2016). FAMSA: fast and accurate multiple sequence "
    "alignment of huge protein families. Scientific Reports 6:33964."
)
BITBOL = (
    "Bitbol AF, Dwyer RS, Colwell LJ, Wingreen NS (2016). Inferring interaction partners from "
    "protein sequences. PNAS 113:12180."
)
