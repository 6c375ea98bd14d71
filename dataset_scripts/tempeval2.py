"""Turn your copy of TempEval-2 (Verhagen et al. 2010), Italian and Spanish, into a dataset folder.

DATA     the folder tempeval2, with training/ and test/, laid out as docs/data.md shows
Configs  documents, bio, mentions; each also by language, as bio-it and bio-es
Splits   train, test
Labels   extent, class, status and negation; the Italian training classes are model-labelled
Terms    annotations CC BY-SA 3.0; the text is its publishers': never a public repository
"""

from hf_evtemp.hub.script import main

if __name__ == "__main__":
    main("tempeval2", __doc__)
