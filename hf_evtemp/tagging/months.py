"""Tell the month of March from a march, where the words beside it leave no doubt. The model judges the rest."""

import re

_REACH = 40  # characters on each side
_WORD = re.compile(r"['’]s\b|[^\W_]+(?:-[^\W_]+)*(?:['’](?:s|ll))?|[^\s-]")
_DAY = re.compile(r"(?:(?:0?[1-9]|[12]\d|3[01])(?:st|nd|rd|th)?-?){1,2}")
_YEAR = re.compile(r"(?:19|20)\d\d")
_FOLLOWS_A_MONTH = re.compile(r"(?:january|february)\s*(?:[-–/,]|and|or|to|through)\s*$", re.IGNORECASE)
_PRECEDES_A_MONTH = re.compile(r"\s*(?:[-–/,]|and|or|to|through)\s*(?:april|may|june)\b", re.IGNORECASE)
_OPENS_A_SENTENCE = re.compile(r"(?:^|[.!?:\n\r])[\s\"'“‘«(]*$")

_ONLY_BEFORE_A_MONTH = {"in", "since", "until", "till", "mid"}
_BEFORE_A_MONTH = _ONLY_BEFORE_A_MONTH | {
    *("early", "late", "last", "next", "this", "that", "every"),
    *("of", "by", "on", "for", "from", "during", "before", "after", "between", "around", "through", "throughout"),
}
_BEFORE_THE_VERB = {"will", "would", "shall", "must", "should", "not", "we", "they", "we'll", "they'll"}
_AFTER_A_MARCH = {"against", "for", "on", "of", "through", "to", "in"}
_MEASURES = {"miles", "km", "kilometres", "kilometers", "blocks", "hours", "days", "times", "abreast"}
# With no article, a march is the subject only in a headline, which has none of these.
_AFTER_THE_MONTH_AS_SUBJECT = {"'s", "is", "was", "has", "had", "will", "saw", "brought", "marked", "came"}


def is_the_month(text: str, start: int, end: int) -> bool:
    """For the word "march", in any letter case, at `text[start:end]`."""
    left, word, right = text[max(0, start - _REACH) : start], text[start:end], text[end : end + _REACH]
    last = ["", *_WORD.findall(left)][-1]
    first, second = [*_WORD.findall(right), "", ""][:2]
    previous, following = (one.lower().replace("’", "'") for one in (last, first))
    if previous in _BEFORE_THE_VERB and not word.istitle():
        return False
    if _YEAR.fullmatch(following):
        return True
    if word.islower() and re.search(r"\b(?:January|February|April|May|June)\b", left + right):
        return False  # this writer gives months their capitals
    if _FOLLOWS_A_MONTH.search(left) or _PRECEDES_A_MONTH.match(right):
        return True
    day_follows = _DAY.fullmatch(following) and second.lower() not in _MEASURES
    if not word.istitle():
        dated = previous in _ONLY_BEFORE_A_MONTH or _DAY.fullmatch(previous) or day_follows
        return bool(dated) and following not in _AFTER_A_MARCH
    if previous in _BEFORE_A_MONTH or _DAY.fullmatch(previous) or day_follows:
        return True
    if _OPENS_A_SENTENCE.search(left):
        return following in _AFTER_THE_MONTH_AS_SUBJECT
    # Otherwise its capital is the month's, unless the words around it have theirs: "the March for Jobs".
    in_a_title = (second if following in _AFTER_A_MARCH else first)[:1].isupper()
    return not in_a_title and (previous in ("the", "a") or not last[:1].isupper())
