"""Where each head's labels sit in the joint model's one row of logits for a word."""

FORMAT_VERSION = 2  # of a model folder; raised when older releases could not read it

EXTENT = slice(0, 3)  # OUTSIDE, BEGIN, INSIDE
CLASS = slice(3, 10)
STATUS = slice(10, 13)
NEGATION = slice(13, 15)  # affirmed, negated
OUTSIDE, BEGIN, INSIDE = range(3)

HEADS = {"extent": EXTENT, "class": CLASS, "status": STATUS, "negation": NEGATION}
WIDTH = NEGATION.stop
