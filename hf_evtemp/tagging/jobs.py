"""Tag files of any size, on all cores or on a cluster. This is `evtemp tag`."""

import logging
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, nullcontext
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from ..document import Document
from ..errors import EvtempError, counted
from ..formats.columns import Columns
from ..formats.output import open_output
from ..formats.writing import TABLE_FORMATS, Part, format_of, write_parts
from .digest import files_digest
from .filters import Counts, Filters
from .job_folder import BAD_RECORDS, open_job, shard_name
from .job_input import JobInput
from .loading import DEFAULT_MODEL, model_path, read_config
from .outputs import Name, is_job_folder, refuse_overwriting, refuse_reading_back, replacing_if
from .runners import Runner, cluster_runner, local_runner
from .shards import Shard, Tagged, Work, shard_columns, tag_shard
from .source import ModelSource, model_digest
from .tally import Tally, open_tally

logger = logging.getLogger(__name__)


def tag_files(
    paths: Name | Sequence[Name | Document],
    output: Name | None = None,
    *,
    format: str | None = None,
    model: Name = DEFAULT_MODEL,
    workers: int | None = None,
    device: str = "cpu",
    parser: str | None = None,
    cluster: str | None = None,
    shard_size: int | None = None,
    progress: bool = False,
    encoding: str | None = None,
    text_column: str = "text",
    id_column: str = "id",
    input_format: str | None = None,
    **options: Any,
) -> Counts:
    """Tag whatever `read` reads, into a file, a resumable folder or standard output. `options` are those of `pipe`.

    Returns counts: of `documents`, `events`, the `bad_records` that were set aside, and what each filter left out.
    """
    for name, number in (("workers", workers), ("the shard size", shard_size)):
        if number is not None and number < 1:
            raise EvtempError(f"{name} must be at least 1, not {number}")
    filters = Filters.of(**options)
    target = None if output is None or output == "-" else Path(output)
    as_files = target is not None and is_job_folder(str(output), format)
    if format not in ("table", "terminal"):
        format = format_of(Path("shard.jsonl") if as_files else target, format)

    reading = {"encoding": encoding, "text_column": text_column, "id_column": id_column, "input_format": input_format}
    source = JobInput(paths, reading, as_files=as_files, shard_size=shard_size)
    refuse_overwriting(source.paths, source.files, target)
    config = read_config(folder := Path(model_path(model)))
    filters.check(config["outputs"])
    # On another machine, a shipped name or a Hub id lies in another folder.
    name = str(model) if cluster and folder != Path(model) else str(folder.resolve())
    digest = model_digest(str(folder.resolve())) if as_files or cluster else None
    work = Work(ModelSource(name, device, workers, parser, digest), filters, format)

    with (
        closing(source),
        open_tally(source.files, progress=progress) as tally,
        cluster_runner(cluster) if cluster else local_runner(config) as run,
    ):
        if target is not None and as_files:
            _tag_into_folder(source, work, run, tally, target)
        else:
            _tag_into_one(source, work, run, tally, target)
    for line in filters.explain(tally.counts):
        logger.info("%s", line)
    return +tally.counts


def _tag_into_one(source: JobInput, work: Work, run: Runner, tally: Tally, path: Path | None) -> None:
    filters, report = work.filters, {}
    if work.format == "html":  # the report itself leaves negated events out of its counts, and has a switch for them
        report = {name: getattr(filters, name) for name in ("date_column", "date_order", "include_negated")}
        work = replace(work, filters=replace(filters, include_negated=True))

    def parts() -> Iterator[Part]:
        for shard, tagged in run(tag_shard, work, source.shards()):
            tally.add(shard, tagged)
            yield from tagged.parts
        tally.check(given_spans=filters.given_spans)

    with replacing_if(lambda: not tally.counts["bad_records"], path) if path else nullcontext() as place:
        if work.format in ("table", "terminal"):
            _print_events(parts(), place, with_text=work.format == "terminal")
        else:
            write_parts(parts(), place, work.format, **report)


def _print_events(parts: Iterable[Part], path: Path | None, *, with_text: bool) -> None:
    from ..views.events import print_events

    with open_output(path) if path else nullcontext(sys.stdout) as stream:
        print_events((document for part in parts for document in part.items), stream, with_text=with_text)


def _tag_into_folder(source: JobInput, work: Work, run: Runner, tally: Tally, folder: Path) -> None:
    refuse_reading_back(source.paths, folder / shard_name(0, work.format))

    def count_done(shard: Shard, tagged: Tagged) -> None:
        tagged.counts["resumed"] = tagged.counts["documents"]
        tally.add(shard, tagged)

    with open_job(folder, _identity(source, work), work.format) as job:
        if work.format in TABLE_FORMATS:
            job.columns = _all_columns(source, work, run)
        for shard, tagged in run(tag_shard, work, job.remaining(source.shards(), count_done)):
            job.commit(shard, tagged)
            tally.add(shard, tagged)
        tally.check(given_spans=work.filters.given_spans)
        job.finish(any_bad=bool(tally.counts["bad_records"]))
    counts = tally.counts
    earlier = f", {counts['resumed']:,} of them from an earlier run" if counts["resumed"] else ""
    bad = f"; the bad records are in {BAD_RECORDS}" if counts["bad_records"] else ""
    documents, events = counted(counts["documents"], "document"), counted(counts["events"], "event")
    logger.info("%s is finished: %s in %s%s%s", folder, events, documents, earlier, bad)


def _all_columns(source: JobInput, work: Work, run: Runner) -> Columns:
    """A first pass finds every column and its type, so that all the shards make one table."""
    columns = Columns()
    for _, found in run(shard_columns, work, source.shards(again_later=True)):
        columns.update(found)
    return columns


def _identity(source: JobInput, work: Work) -> dict[str, Any]:
    """By the names that a refusal uses. Workers and the cluster change no result, and so may change."""
    parser = Path(work.source.parser or "-")
    parser_files = sorted(filter(Path.is_file, [parser, *parser.rglob("*")]))
    options = asdict(work.filters) | source.reading | {"format": work.format, "shard_size": source.shard_size}
    options |= {"device": work.source.device.partition(":")[0]}
    options |= {"parser": files_digest(parser_files) if parser_files else work.source.parser}
    named = {f"--{name.replace('_', '-')}": value for name, value in options.items()}
    return {"model or release": work.source.digest, "input": source.digest()} | named
