"""Serve a page, on this computer only, where you paste a text and see its events."""

import argparse

from ..errors import EvtempError
from ..tagging.loading import DEFAULT_MODEL
from . import options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--model", metavar="M", default=DEFAULT_MODEL, help=f"offered first: {options.MODEL_HELP}")
    parser.add_argument("--port", metavar="N", type=int, help="default: the first free one from 7860")
    options.add_running_options(parser)


def run(arguments: argparse.Namespace) -> None:
    from ..views.demo import launch, make_demo

    if arguments.port is not None and not 0 < arguments.port < 2**16:
        raise EvtempError(f"--port must be from 1 to 65535, not {arguments.port}")
    demo = make_demo(arguments.model, device=arguments.device, workers=arguments.workers, parser=arguments.parser)
    try:
        address = launch(demo, port=arguments.port)
    except OSError:
        raise EvtempError("the port is taken or not allowed: give another with --port") from None
    print(f"The demo is at {address} (Ctrl-C stops it)", flush=True)
    demo.block_thread()
