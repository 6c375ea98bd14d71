"""Build a dataset, train on it, score the model, push both to private repositories, and load them again.

python examples/dataset_to_hub.py YOUR_HUB_NAME [WORK_FOLDER]

Sign in first, with `hf auth login`.
"""

import argparse
from pathlib import Path

import datasets
import evaluate

import hf_evtemp
from hf_evtemp.formats.dataset import to_documents
from hf_evtemp.training import train

parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
parser.add_argument("owner", help="your user or organisation on the Hub")
parser.add_argument("work", nargs="?", type=Path, default=Path("runs"))
arguments = parser.parse_args()
here, work = Path(__file__).parent, arguments.work
dataset_id, model_id = f"{arguments.owner}/harbour-events", f"{arguments.owner}/evtemp-harbour"

# The files' names give the splits.
dataset = hf_evtemp.build_dataset(here / "labelled", work / "harbour-dataset", license="apache-2.0")
model = train(here / "from_dataset.toml", data=work, output=work / "harbour-model")


def strict_f1(model, test):
    predictions = [document.events for document in hf_evtemp.load(model).pipe(to_documents(test))]
    metric = evaluate.load(hf_evtemp.metric_path())
    return metric.compute(predictions=predictions, references=test["events"])["strict_f1"]


print(f"from the folders: strict F1 {strict_f1(model, datasets.load_dataset(str(dataset), split='test')):.3f}")

hf_evtemp.push(dataset, dataset_id)
hf_evtemp.push(model, model_id)

print(f"from the Hub: strict F1 {strict_f1(model_id, datasets.load_dataset(dataset_id, split='test')):.3f}")
