"""`accelerate launch` with two processes on the CPU gives what one process gives."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import torch
from accelerate.commands.launch import launch_command_parser
from accelerate.state import AcceleratorState
from accelerate.utils import prepare_simple_launcher_cmd_env
from safetensors.torch import load_file

from hf_evtemp import EvtempError
from hf_evtemp.models.crf import BioCrf
from hf_evtemp.models.modeling_bilstm_crf import CharacterCnn
from hf_evtemp.syntax import load_parser
from hf_evtemp.training import train
from hf_evtemp.training.processes import lead

# 120 documents less the held-out ones do not divide into these batches, and some runs have batches of one.
TRAINING = '[training]\nepochs = {}\nbatch_size = {}\nlearning_rate = 0.01\nmax_grad_norm = 1.0\nprecision = "fp32"\n'
DATA = '[[data]]\npath = "{workshop}/gold.jsonl"\n'
VECTORS = 'path = "vectors.txt"\nformat = "glove"\n'
CHAIN = f"[vectors]\n{VECTORS}[model]\nhidden_size = 8\ndropout = 0.0\ntrain_vectors = true\ntrained_words = 3\n"
CRF = "[model]\nhidden_size = 8\ndropout = 0.0\nrecurrent_dropout = 0.0\n"
JOINT = 'kind = "joint"\n[model]\nencoder = "{workshop}/encoder"\ndropout = 0.0\n'
BILSTM = 'backbone = "bilstm"\nembedding_size = 8\nhidden_size = 8\nunknown_rate = 0.1\n'
MODELS = {
    "joint": JOINT + BILSTM + TRAINING.format(3, 7) + "average_decay = 0.9\ncheckpoint_seconds = 0\n",
    "adapters": JOINT + "adapter_rank = 2\n" + TRAINING.format(1, 1).replace("0.01", "0.001"),
    "chain": f'kind = "chain"\n{CHAIN}' + TRAINING.format(2, 5),
    "crf": f'kind = "bilstm-crf"\n[vectors]\n{VECTORS}{CRF}' + TRAINING.format(9, 9) + "patience = 1\n",
}
TABLES = {
    "folds": f'kind = "chain-table"\n[protocol]\nfolds = 4\ndropouts = [0.1, 0.2]\n[[row]]\nname = "a"\n{CHAIN}',
    "vectors": 'kind = "embedding-table"\n[comparison]\ntitle = "t"\nspacy_package = "{folder}/spacy"\nseeds = [1]\n'
    f'test_path = "{{workshop}}/gold.jsonl"\n[[vectors]]\nname = "a"\n{VECTORS}[[vectors]]\nname = "b"\n{VECTORS}{CRF}',
}
TABLES = {name: recipe + TRAINING.format(2, 16) for name, recipe in TABLES.items()}

TREE = "1\tPilots\t_\tNOUN\t_\t_\t2\tnsubj\t_\t_\n2\tstrike\t_\tVERB\t_\t_\t0\troot\t_\t_\n\n"

WATCHED_RUNS = """
import json, os, shutil, sys
from collections import Counter
from pathlib import Path
from hf_evtemp.cli.main import main
from hf_evtemp.models.modeling_joint import JointModel
from hf_evtemp.training import checkpoint, joint

seen = Counter()

def watch(owner, name, observe):
    original = getattr(owner, name)
    def watched(*arguments, **options):
        result = original(*arguments, **options)
        observe(*arguments, **options)
        return result
    setattr(owner, name, watched)

def count_rows(model, input_ids, labels=None):
    if labels is not None and not model.config.encoder_config:
        seen["rows"] += len(input_ids)

def copy_mid_run(saved, progress, stepper):
    seen["checkpoints"] += "state.pt" in saved.path.name
    if saved.path.parts[:2] == ("two", "joint") and (progress.epoch, progress.step) == (1, 3):
        shutil.copytree("two/joint", "two/resumed")

def run(recipe, name):
    return main(["train", f"{recipe}.toml", "-o", f"two/{name}"])

watch(JointModel, "forward", count_rows)
watch(joint, "validate", lambda *_: seen.update(["validations"]))
watch(checkpoint.Checkpoint, "save", copy_mid_run)
codes = [run("joint", "joint")]
first = dict(seen)
codes += [run("joint", "resumed"), run("crf", "joint")]
codes += [run(name, name) for name in sys.argv[1:]]
Path(f"seen-{os.environ['RANK']}.json").write_text(json.dumps(first | {"codes": codes, "all": seen["checkpoints"]}))
"""


@pytest.fixture(scope="module")
def folder(workshop, tmp_path_factory):
    """Holds the recipes and their vectors."""
    for module in ("gensim", "sklearn", "matplotlib"):
        pytest.importorskip(module)
    folder = tmp_path_factory.mktemp("accelerate")
    pytest.importorskip("spacy").blank("en").to_disk(folder / "spacy")
    words, rng = ["will", "did", "do", "not", "strike", "march", "say", "hope", "here"], np.random.default_rng(0)
    (folder / "vectors.txt").write_text("".join(f"{w} {' '.join(map(str, rng.normal(size=6)))}\n" for w in words))
    for name, recipe in (MODELS | TABLES).items():
        (folder / f"{name}.toml").write_text((recipe + DATA).format(workshop=workshop.as_posix(), folder=folder))
    write_parser_recipe(folder, words)
    return folder


def write_parser_recipe(folder, words):
    """The shipped parser's, for two steps on a few trees."""
    nlp = pytest.importorskip("spacy").blank("en")
    for number, word in enumerate(words):
        nlp.vocab.set_vector(word, np.random.default_rng(number).normal(size=8).astype("float32"))
    nlp.to_disk(folder / "spacy-vectors")
    (folder / "trees.conllu").write_text(f"# text = Pilots strike\n{TREE}" * 20)
    changes = dict.fromkeys(["train", "dev", "test"], '"trees.conllu"') | {"news": "[]", "package": '"./spacy-vectors"'}
    changes |= dict.fromkeys(["dimensions", "steps", "eval_steps", "max_steps", "eval_interval"], "2")
    recipe = (Path(__file__).parents[2] / "recipes" / "parser-en.toml").read_text(encoding="utf-8")
    for key, value in changes.items():
        recipe = re.sub(rf"(?m)^{key} = .*", f"{key} = {value}", recipe)
    (folder / "parser.toml").write_text(recipe, encoding="utf-8")


@pytest.fixture(scope="module")
def seen(folder):
    """Runs every recipe in two processes, and gives what each of them did."""
    if sys.platform != "linux":
        pytest.skip("names Linux's loopback interface")
    (folder / "runs.py").write_text(WATCHED_RUNS)
    launch = [sys.executable, "-m", "accelerate.commands.launch", "--multi_gpu", "--num_processes=2"]
    environment = os.environ | {"ACCELERATE_USE_CPU": "true", "GLOO_SOCKET_IFNAME": "lo", "OMP_NUM_THREADS": "1"}
    names = [name for name in (*MODELS, "parser", *TABLES) if name != "joint"]
    subprocess.run([*launch, "--main_process_port=0", "runs.py", *names], cwd=folder, env=environment, check=True)
    return [json.loads((folder / f"seen-{rank}.json").read_bytes()) for rank in range(2)]


def record(folder):
    return json.loads((folder / "training.json").read_bytes())


@pytest.mark.parametrize("name", MODELS)
def test_two_processes_train_the_model_that_one_does(name, folder, seen):
    one, two = train(folder / f"{name}.toml", data=folder, output=folder / "one" / name), folder / "two" / name
    assert [record(run)["hardware"]["processes"] for run in (one, two)] == [1, 2]
    for alone, shared in zip(record(one)["history"], record(two)["history"], strict=True):
        assert shared == pytest.approx(alone, rel=1e-3)
    for path in one.rglob("*.safetensors"):
        torch.testing.assert_close(load_file(two / path.relative_to(one)), load_file(path), atol=5e-3, rtol=0)


@pytest.mark.parametrize("name", TABLES)
def test_a_table_shares_out_its_runs(name, folder, seen):
    one = train(folder / f"{name}.toml", data=folder, output=folder / "one" / name)
    assert (folder / "two" / name / "table.md").read_text() == (one / "table.md").read_text()


def test_a_parser_trains_in_the_main_process_while_the_other_waits(folder, seen):
    assert set(record(folder / "two/parser")["scores"]) == {"dev", "test"}
    assert load_parser(folder / "two/parser", lang="en").parse(["Pilots strike"], [[(7, 13)]])[0]


@pytest.mark.parametrize(("processes", "told"), [(1, False), (2, True)])
def test_a_launch_that_starts_fewer_processes_than_asked_says_so(processes, told, monkeypatch, caplog):
    options = f"--cpu --num_processes {processes} --num_machines 1 --mixed_precision no --dynamo_backend no run.py"
    _, environment = prepare_simple_launcher_cmd_env(launch_command_parser().parse_args(options.split()))
    monkeypatch.setattr(os, "environ", environment)
    done = []
    lead(lambda: done.append(True))
    assert done and ("started only one process" in caplog.text) == told


def test_each_example_is_learnt_once_and_only_the_main_process_scores_and_saves(folder, seen):
    main, other = seen
    assert main["rows"] + other["rows"] == 3 * record(folder / "two/joint")["data"][0]["train"]["documents"]
    assert other["rows"] > 0.7 * main["rows"]
    assert main["validations"] == 3 + 1 and "validations" not in other and other["all"] == 0


def test_a_stopped_run_resumes_to_the_same_weights(folder, seen):
    whole, resumed = ((folder / "two" / name / "model.safetensors").read_bytes() for name in ("joint", "resumed"))
    assert whole == resumed


def test_a_refused_run_fails_in_every_process(seen):
    assert [process["codes"] for process in seen] == [[0, 0, 1, 0, 0, 0, 0, 0, 0]] * 2


@pytest.fixture
def launched_with(monkeypatch):
    """Sets what `accelerate launch --mixed_precision` does. Accelerate reads it once in a process."""
    AcceleratorState._reset_state()
    yield lambda precision: monkeypatch.setenv("ACCELERATE_MIXED_PRECISION", precision)
    AcceleratorState._reset_state()


def test_mixed_precision_is_honoured_and_the_crf_stays_in_float32(folder, launched_with, tmp_path, monkeypatch):
    launched_with("bf16")
    potentials, characters, dtypes = BioCrf._potentials, CharacterCnn.forward, set()

    def note(part, dtype):
        dtypes.add((part, torch.get_autocast_dtype("cpu") if torch.is_autocast_enabled("cpu") else dtype))

    monkeypatch.setattr(BioCrf, "_potentials", lambda crf, e, mask: note("crf", e.dtype) or potentials(crf, e, mask))
    monkeypatch.setattr(CharacterCnn, "forward", lambda cnn, ids: note(cnn.training, None) or characters(cnn, ids))
    trained = record(train(folder / "crf.toml", data=folder, output=tmp_path))
    assert {pair for pair in dtypes if pair[0]} == {("crf", torch.float32), (True, torch.bfloat16)}
    assert trained["hardware"]["precision"] == "bf16"
    assert trained["history"][1]["loss"] < 0.7 * trained["history"][0]["loss"]


@pytest.mark.skipif(torch.accelerator.is_available(), reason="needs a machine without a GPU")
def test_fp16_on_a_cpu_is_refused(folder, launched_with, tmp_path):
    launched_with("fp16")
    with pytest.raises(EvtempError, match="cannot train in fp16 on cpu"):
        train(folder / "crf.toml", data=folder, output=tmp_path)
