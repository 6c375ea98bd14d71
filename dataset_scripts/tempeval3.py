"""Turn your copy of TempEval-3 (UzZaman et al. 2013) into a dataset folder.

DATA     the folder tempeval3, with TBAQ-cleaned and te3-platinum, laid out as docs/data.md shows
Configs  documents, bio, mentions
Splits   train (TimeBank and AQUAINT), test (platinum)
Labels   extent and class; status and negation where they are known
Terms    the text is its publishers': never a public repository
"""

from hf_evtemp.hub.script import main

if __name__ == "__main__":
    main("tempeval3", __doc__)
