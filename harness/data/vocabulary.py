"""Column names that suggest a patient, a batch or an outcome."""

import re
from collections.abc import Callable

_NUMBERED = r"(ids?|identifier|no|nr|num|number|code|name|barcode|label)?"


def _matcher(pattern: str) -> Callable[[str], bool]:
    """Make a test of names that ignores letter case, punctuation and GEO's ":ch1"."""
    compiled = re.compile(f"({pattern})(ch[12])?")
    return lambda name: bool(compiled.fullmatch(re.sub(r"[\W_]+", "", name.lower())))


_INDIVIDUAL = (
    "patient|donor|animal|subject|individual|participant|person|volunteer|proband|mouse|rat|pig"
    "|dog|cow|sheep|monkey|macaque|bird|fish|infant|child"
)
is_individual_name = _matcher(
    rf"(bcr|study|host|source|unique|submitted|original|anon(ymi[sz]ed)?|tissue|blood)?"
    rf"({_INDIVIDUAL})(study|unique)?{_NUMBERED}"
    rf"|[a-z]*({_INDIVIDUAL.partition('|mouse')[0]})(id|barcode)|id({_INDIVIDUAL})"
    r"|patients|subjects|donors|(case|pat|pt|subj|usubj|indiv|ind)(submitter)?(id|no|nr|number)|pid|pt|subj|indiv"
)
is_batch_name = _matcher(
    r"[a-z0-9]*(batch|flowcell)[a-z0-9]*"
    r"|(seq(uencing)?|library(prep)?|extraction|processing|collection|recruit(ment|ing)|study|scan"
    r"|clinical|trial|(tissue)?source|sample|assay|array|sentrix|hyb(ridi[sz]ation)?|[rd]na|pcr|ms"
    r"|tmt|run|medical|enroll?ment)?"
    r"(plate|site|cent(er|re)|lane|run|chip|slide|lab(oratory)?|hospital|clinic|institut(e|ion)"
    rf"|study|cohort|dataset|platform|instrument|scanner|machine|operator|kit|lot|plex){_NUMBERED}"
    r"|(scan|run|processing|extraction|hyb(ridi[sz]ation)?|seq(uencing)?)(date|day)|sentrixid|tss"
)
_ENDPOINT = "(os|[dpre]fs|dss|dmfs|[dp]fi|ttp|(overall)?surv(ival)?|followup|fu)"
is_time_name = _matcher(
    rf"time|{_ENDPOINT}(time|days|months|years)|t{_ENDPOINT}|(time|days)to[a-z]+"
)
is_event_name = _matcher(rf"event|({_ENDPOINT}|vital)(event|status)|e?{_ENDPOINT}|death|dead")
is_endpoint_name = _matcher(
    rf"(t|e|time|event)?{_ENDPOINT}"
    r"(time|event|status|stat|days|months|years)+|[dpr]fs|[te]?dmfs|os|dss|[dp]fi|[te](os|[dpr]fs)"
    r"|(overall)?survival|followup|time|(time|days|months|years)to[a-z]+|event|vitalstatus"
    r"|(log\d*|ln|p)?([iel][cd]|gi)50|pam50[a-z]*|outcome|response|responder|relapse|recurrence"
)
