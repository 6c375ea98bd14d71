"""Train a model from a recipe. Run it again to resume."""

import argparse
import logging

logger = logging.getLogger(__name__)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("recipe", metavar="RECIPE", help="a TOML file")
    parser.add_argument("--data", metavar="DIR", default=".", help="the folder of the recipe's data (default: .)")
    parser.add_argument("-o", "--output", metavar="DIR", help="the model's folder (default: runs/RECIPE)")


def run(arguments: argparse.Namespace) -> None:
    from ..training import train

    folder = train(arguments.recipe, data=arguments.data, output=arguments.output)
    from ..training.processes import process_state

    if process_state().is_main_process:
        logger.info("results are in %s", folder)
