"""Fine-tune the shipped model on a few labelled files, and score it before and after.

python examples/fine_tune.py [OUTPUT_FOLDER]

For your own data, change the paths in fine_tune.toml. The invented, model-labelled sentences in labelled/ show the
format; they are far too few for the scores to mean anything.
"""

import sys
from pathlib import Path

import hf_evtemp
from hf_evtemp.scoring import score_tagger
from hf_evtemp.training import train

here = Path(__file__).parent
output = sys.argv[1] if len(sys.argv) > 1 else "runs/harbour"

folder = train(here / "fine_tune.toml", data=here, output=output)

gold = list(hf_evtemp.read(here / "labelled" / "test.jsonl"))
for model in ("fast", folder):
    report = score_tagger(gold, hf_evtemp.load(model))
    print(f"{model}: strict F1 {report['strict']['f1']:.2f}, status macro F1 {report['status']['macro_f1']:.2f}")
