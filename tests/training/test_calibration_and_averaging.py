import numpy as np
import pytest
import torch

from hf_evtemp.training.averaging import averaged, update_average
from hf_evtemp.training.calibration import best_temperature
from hf_evtemp.training.checkpoint import Progress


@pytest.mark.parametrize("temperature", [0.5, 1.0, 2.0])
def test_the_temperature_undoes_overconfidence(temperature):
    rng = np.random.default_rng(0)
    true = rng.dirichlet([0.7] * 3, 8_000)
    gold = rng.multinomial(1, true).argmax(1)
    stated = true**temperature / (true**temperature).sum(1, keepdims=True)
    assert best_temperature(stated, gold) == pytest.approx(temperature, rel=0.06)


def test_the_average_weighs_later_steps_more_and_leaves_the_model_as_it_was():
    model, progress = torch.nn.Linear(1, 1, bias=False), Progress()
    for value in (1.0, 8.0, 15.0):
        torch.nn.init.constant_(model.weight, value)
        update_average(progress, model, 0.5)
    with averaged(progress, model):
        assert model.weight.item() == pytest.approx((1 + 2 * 8 + 4 * 15) / 7)
    assert model.weight.item() == 15
