"""Tell the month of March from a march, where the words beside it leave no doubt. The model judges the rest."""

import re

_REACH = 40  # characters on each side
_WORD = re.compile(r"[^\W_]+(?:['’]s)?|[^\s-]")
_DAY = re.compile(r"(?:0?[1-9]|[12]\d|3[01])(?:st|nd|rd|th)?")
_YEAR = re.compile(r"(?:19|20)\d\d")
_ONLY_BEFORE_A_MONTH = {"in", "since", "until", "till", "mid"}
_BEFORE_A_MONTH = _ONLY_BEFORE_A_MONTH | {
    *("early", "late", "last", "next", "this", "that", "every"),
    *("of", "by", "on", "from", "during", "before", "after", "between", "around", "through", "throughout"),
}
_AFTER_A_MARCH = {"against", "for", "on", "of", "through", "to", "in"}
_OTHER_MONTHS = {"january", "february", "april"}


def is_the_month(text: str, start: int, end: int) -> bool:
    """For the word "march", in any letter case, at `text[start:end]`."""
    before = ["", "", *_WORD.findall(text[max(0, start - _REACH) : start])][-2:]
    after = [*_WORD.findall(text[end : end + _REACH]), "", ""][:2]
    previous, following = before[1].lower(), after[0].lower()
    if _YEAR.fullmatch(following) or _OTHER_MONTHS & {word.lower() for word in before + after}:
        return True
    if text[start:end].istitle():
        if previous in _BEFORE_A_MONTH or _DAY.fullmatch(previous) or _DAY.fullmatch(following):
            return True
        # Otherwise its capital is the month's, unless the words around it have theirs: "the March for Jobs".
        in_a_title = after[1 if following in _AFTER_A_MARCH else 0][:1].isupper()
        return not in_a_title and (previous in ("the", "a") or not before[1][:1].isupper())
    if following in _AFTER_A_MARCH:
        return False
    dated = _DAY.fullmatch(previous) or (_DAY.fullmatch(following) and after[1].lower() not in ("miles", "km"))
    return previous in _ONLY_BEFORE_A_MONTH or bool(dated)
