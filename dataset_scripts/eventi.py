"""Turn your copy of EVENTI (Caselli et al. 2014; European Language Grid, corpus 7376) into a dataset folder.

DATA     the folder EVENTI_ELG
Configs  bio, documents
Splits   train, validation, test, as Caselli (2018) has them
Labels   BIO tags of the seven TimeML classes
Terms    the text is its publishers': never a public repository
"""

from hf_evtemp.hub.script import main

if __name__ == "__main__":
    main("eventi", __doc__)
