"""Turn your copy of EventStatus (Huang et al. 2016; LDC2017T09) into a dataset folder.

DATA     the folder that holds data/English and data/Spanish
Configs  chains, windows, trees, mentions, documents; each also by language, as chains-en and chains-es
Splits   train
Labels   PAST, ONGOING, FUTURE
Terms    those of your agreement with the LDC: never a public repository
"""

from hf_evtemp.hub.script import main

if __name__ == "__main__":
    main("eventstatus", __doc__)
