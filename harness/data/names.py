"""Column names that have a settled meaning. No name alone ever costs a table a sample."""

import re
from collections.abc import Callable

_TARGET = re.compile(r"(class|label|target)(e?s)?|class[ _.]?labels?|y", re.IGNORECASE)
_IDS = re.compile(
    r"(?i:|#|id|no\.?|nr\.?|index|idx|name|row[ _.]?(names?)?|unnamed: 0(\.\d)*|\.\.\.\d|level_\d"
    r"|(samples?|patient|subject|case|donor|specimen|individual|row|record)"
    r"[ _.]?(ids?|names?|no\.?|nr\.?|num|number|code|#)?"
    r"|.*[ _.-]id|id[ _.-].*|.*barcode)|.*[a-z]I[Dd]"
)


def is_target_name(name: str) -> bool:
    """Tell whether a column's name says that it holds the target, as "class" and "label" do."""
    return name[:1] in "cClLtTyY" and bool(_TARGET.fullmatch(name))


def is_id_name(name: str) -> bool:
    """Tell whether a column's name says that it holds ids, as "patient_no" and no name do."""
    return bool(_IDS.fullmatch(name)) and not name.lower().startswith(("class", "label"))


def is_feature_heading(name: str) -> bool:
    """Tell whether a column's name says that it holds features' ids, as "Gene ID" does."""
    return _names_features(name)


def _matcher(pattern: str) -> Callable[[str], bool]:
    """Make a test of names that ignores letter case and punctuation."""
    return lambda name: bool(re.fullmatch(pattern, re.sub(r"[\W_]+", "", name.lower())))


is_sample_heading = _matcher(r"(samples?|patient|subject|specimen)(ids?|names?)?")
_names_features = _matcher(
    r"(ncbi|entrez|ensembl|affy|hugo|hgnc)?(genes?|probe(set)?s?|transcript|protein|peptide|otu|asv"
    r"|sequence|assay|metabolite|feature|mirna|clone|entrez|symbol|accession|refseq|hgnc|taxon)"
    r"(ids?|names?|symbols?|accession(number)?)?|target(id|name)|trackingid|yorf"
    r"|(id|hybridization|compositeelement)ref"
)
is_symbol_heading = _matcher(
    r"(pr|hgnc|hugo|external|mgi)?(gene)?symbols?|(external)?gene(short)?names?|identifier"
    r"|featurename|genes"
)
is_description_heading = _matcher(r"(gene)?(description|title)")
describes_features = _matcher(
    r"(gene|transcript|effective|exon)?(length|start|end|stop|width|strand|biotype)"
    r"|(gene|transcript)type|(gene)?(description|title)|gc(content)?|gweight|gorder|score"
    r"|chr|chrom(osome)?(name)?|seqnames?|locus|(start|end)pos|(start|end)?position"
    r"|basemean|log2?(fc|foldchange)|lfcse|aveexpr|(adj)?pval(ue)?|padj|fdr|qvalue"
)
is_covariate_name = _matcher(
    r"(patient)?(age(at[a-z]+|in[a-z]+|years?|yrs?)?|sex|gender|race|ethnicity|bmi|weight|height)"
    r"|(batch|plate|lane|run|site|cent(er|re)|cohort|replicate)(no|nr|number)?|smok(er|ing)"
    r"|rin|(tumou?r)?(purity|size)|lib(rary)?size|patient|subject|donor|dose"
)
is_outcome_name = _matcher(
    r"(tumou?r|clinical)?(stage|grade)|[a-z]*(status|outcome|response|diagnosis|subtype)(code)?"
    r"|group|condition|treatment|disease|phenotype|relapse|recurrence|death|dead|censor(ed)?"
    r"|(os|[dpr]fs|dss|dmfs|pfi|(overall)?survival|surv|followup)(time|event)?(days|months|years)?"
    r"|(time|days|months)(to[a-z]+)?|event|futime|fustat|cancer|tumou?r"
)
is_summary_name = _matcher(
    r"(row|col|grand)?(totals?(counts?|reads)?|sums?|means?|average|median)|std(ev)?|variance|min"
)
