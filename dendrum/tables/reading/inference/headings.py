"""What a column's name suggests of its cells. The patterns are for `suggests`, which parts a name into words."""

import re
from functools import lru_cache

_THINGS = (
    "customer|cust|client|user|member|account|acct|order|invoice|product|item|patient|student|employee|sample|record"
    "|policy|claim|contract|loan|ticket|booking|transaction|receipt|card|tracking|serial|reference|ref|vendor|supplier"
    "|subject|subj|person|pers|pupil|pat|emp|household|hh|provider|case|obs|doc|document|part|lot|batch|bib"
)
#: An id, or a count.
NUMBER_OF_THING = re.compile(rf"^({_THINGS}) ?(no|nr|num|number)$")
NUMBER_OF_ANYTHING = re.compile(r"(?:\b|...)(no|nr|num|number)$")
#: Studies and shops often head a number with the bare word.
PERSON = re.compile(r"^(subject|subj|patient|participant|respondent|customer|user)$")
ID = re.compile(
    rf"^(uid|uuid|guid|row ?(id|names?|num|number)|unnamed 0|index level \d+|({_THINGS}) ?(id|key|#)|id(no|nr|num))$"
    rf"|\bid$|^id |{NUMBER_OF_THING.pattern}"
)
_GROUPS = (
    "town|city|county|state|region|geo|site|store|shop|school|class|firm|company|family|fam|group|party|team|player"
)
#: `townid`, `PID` and `idcase`. The stem must be known, since `Madrid` and `paid` end so too.
GLUED_ID = re.compile(rf"({_THINGS}|{_GROUPS})id$|^[cefgopst]id$|^id({_THINGS})$")
#: These name an identifier only if no value repeats.
SERIAL = re.compile(r"^(index|idx|key|row|no|nr|#|s ?no|serial|obs|case|subject|(seq|sequence) ?(no|nr|num|number)?)$")
#: Of those, the ones that may be a measurement even then, as a price index is.
SCORE = re.compile(r"^(index|key|obs|case)$")
_CODES = r"zip ?(code|5)?|post(al)? ?code|postal|plz|sku|ean|upc|gtin|barcode|isbn|ssn|fips|naics"
KNOWN_CODE = re.compile(
    rf"\b({_CODES}|({_THINGS}|area|country|dial|region|state|county|city|branch|store|stock|status|error) ?code)$"
)
CODE = re.compile(rf"\b({_CODES}|code)$")
#: Over small numbers, these head a count or a flag.
PHONE = re.compile(r"\b((tele|cell)?phone|tel|mobile|fax|msisdn) ?(no|nr|num|number|\d)?$")

#: A count or a size, whatever else the name has: `lines_code`, `Count of Order ID`, `visits_per_id`.
AMOUNT = re.compile(
    r"\b(count|cnt|nunique|lines|per|of code)\b|^(n|nb|num|total|sum|avg|mean|median|max|min|distinct|has) "
    r"|^(no|nr|number|#) of "
    r"|^id .*\b(length|len|size|total|sum|age|mm|cm)$"
)
#: What is measured, and so is no row number even where it rises in steps of one.
MEASURE = re.compile(
    r"\b(time|(year|month|week|day|hour|minute|second)s?|age|depth|height|length|width|weight|size|distance|speed"
    r"|temp|temperature|wavelength|frequency|angle|dose|price|cost|amount|quantity|qty|population|score|percent"
    r"|income|sales|revenue|units|miles|km|bytes|rank)\b"
)
#: Where 99 and -99 are ordinary values.
TRADE_OR_PLACE = re.compile(
    r"\b(price|cost|fee|fare|msrp|amount|total|revenue|sales|spend|paid|payment|balance|profit|[am]rr|quantity|qty|units"
    r"|lon|lng|long|longitude)\b"
)
AXIS = re.compile(r"^([a-z]|\d+)$")

#: Sales to date are an amount.
DATE = re.compile(r"(?<!to )\b(date|datum|fecha|dob|birthday)\b|\b(joined|created|updated)( at| on)?$")
#: These may head a date or an amount.
EVENT = re.compile(
    r"\b(at|on|dt|since|until|when|timestamp|start(ed)?|end(ed)?|expir(y|es)|deadline|born|hired|opened|closed|shipped"
    r"|ordered|delivered|modified|registered|sign(ed)? ?up|subscribed|cancell?ed|churned"
    r"|(first|last) (seen|login|visit|order|purchase))$"
    r"|^(day|month|week|period)$|date$(?<!to date)"
)
TIME = re.compile(r"time|epoch|date|\b(ts|at|[nuµ]s|nanos)\b")


def suggests(name: str | None, pattern: re.Pattern[str]) -> bool:
    return bool(name and pattern.search(_words_of(name)))


@lru_cache(16)
def _words_of(name: str) -> str:
    """PostalCode, postal_code and POSTAL-CODE are all "postal code"."""
    return " ".join(re.findall(r"[^\W_]+|[#%]", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()))
