"""Turn your copy of TORQUE (Ning et al. 2020) into a dataset folder.

DATA     the folder torque, with dev.json and either train.json or train-partial.jsonl
Configs  documents, mentions
Splits   train, test (TORQUE's dev set)
Labels   PAST, ONGOING, FUTURE; unmarked words are unknown
Terms    annotations Apache-2.0; the text is its publishers': never a public repository
"""

from hf_evtemp.hub.script import main

if __name__ == "__main__":
    main("torque", __doc__)
