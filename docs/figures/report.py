"""Remake report.png: run `python docs/figures/report.py` with the dev extra installed and chromium on PATH."""

import shutil
import tempfile
from io import BytesIO
from pathlib import Path

from PIL import Image
from playwright.sync_api import sync_playwright

import hf_evtemp

FIGURES = Path(__file__).parent

with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
    report = Path(folder) / "report.html"
    hf_evtemp.write(hf_evtemp.load().pipe(hf_evtemp.read(FIGURES.parents[1] / "examples" / "articles.csv")), report)
    browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
    page = browser.new_page(viewport={"width": 1100, "height": 690}, device_scale_factor=1.5)
    page.goto(report.as_uri())
    picture = Image.open(BytesIO(page.screenshot())).convert("RGB")
picture.quantize(256, method=Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE).save(
    FIGURES / "report.png", optimize=True
)
