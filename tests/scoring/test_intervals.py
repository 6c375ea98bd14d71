from statistics import fmean

import pytest

from hf_evtemp import Document, Event
from hf_evtemp.scoring.calibration import status_calibration_error
from hf_evtemp.scoring.intervals import bootstrap


def test_the_interval_of_a_share_is_the_textbook_one():
    assert bootstrap([0, 1] * 200, fmean) == pytest.approx((0.5, 0.451, 0.549), abs=0.006)


def test_calibration_error_weighs_each_bin_by_its_events():
    answers = [("PAST", 1.0), ("PAST", 0.9), ("FUTURE", 0.55), ("PAST", 0.55), ("FUTURE", 0.55)]
    gold = Document(0, "", [*(Event(0, 1, status="PAST") for _ in answers), Event(0, 1)])
    predicted = Document(0, "", [Event(0, 1, status=s, status_score=score) for s, score in [*answers, answers[0]]])
    assert status_calibration_error([(gold, predicted, list(range(6)))]) == pytest.approx((0.1 + 0.65) / 5)
