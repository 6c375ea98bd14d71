"""Upload a model, a dataset, a corpus or the metric to the Hugging Face Hub, privately."""

import argparse

from . import options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "source",
        metavar="FOLDER_OR_NAME",
        help="a model's or a dataset's folder, a corpus in any format, a shipped model's name, or 'metric'",
    )
    parser.add_argument("repo_id", metavar="ORG/NAME", help="the repository, which is created if need be")
    parser.add_argument("--public", action="store_true", help="allow a public repository; a restricted corpus refuses")
    parser.add_argument("-m", "--message", metavar="TEXT", help="of the commit")
    parser.add_argument("--corpus", metavar="NAME", help="which corpus, in a folder of several")
    parser.add_argument("--license", metavar="ID", help="of a corpus whose text is your own, such as cc-by-4.0")
    options.add_input_options(parser)


def run(arguments: argparse.Namespace) -> None:
    from ..hub.push import push

    names = ("corpus", "license", "encoding", "text_column", "id_column", "input_format")
    commit = push(
        arguments.source,
        arguments.repo_id,
        private=not arguments.public,
        commit_message=arguments.message,
        **{name: getattr(arguments, name) for name in names},
    )
    print(commit.repo_url)
