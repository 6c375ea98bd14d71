"""A Gradio page: paste a text, pick a model, and see its events and why each has its status."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

from ..document import Document
from ..errors import EvtempError, require
from ..tagging.explanation import explain
from ..tagging.loading import DEFAULT_MODEL, load, model_path, read_config, shipped_models
from ..tagging.tagger import Tagger
from .markup import describe, document_html, escape, explanation_html

MAX_CHARACTERS = 10_000

_EXAMPLES = {
    "English": "Rail workers will strike on Friday after talks collapsed, the union said. Hundreds of drivers are "
    "already protesting outside the ministry. The minister did not attend the meeting.",
    "Italiano": "I ferrovieri sciopereranno venerdì: l’accordo è saltato ieri sera.",
    "Español": "Los estudiantes marcharon ayer. El rector no respondió y la huelga continuará la próxima semana.",
}
_WAITING_REQUESTS = 32
_SESSIONS = 500


def make_demo(
    model: str = DEFAULT_MODEL, *, device: str = "cpu", workers: int | None = None, parser: str | None = None
) -> Any:
    """A `gradio.Blocks` that offers `model` and the shipped models, and loads no other.

    `model` is loaded now, with `parser`; the rest when they are first picked.
    """
    gr = require("gradio", "demo")
    models = list(dict.fromkeys([model, *shipped_models()]))

    @cache
    def tagger_of(name: str) -> Tagger:
        if name not in models:
            raise EvtempError("pick one of the listed models")
        return load(name, device=device, workers=workers, parser=parser if name == model else None)

    @contextmanager
    def shown_errors() -> Iterator[None]:
        try:
            yield
        except EvtempError as error:
            raise gr.Error(escape(error), print_exception=False) from None

    def find_events(text: str | None, name: str) -> tuple[Any, ...]:
        with shown_errors():
            if len(text or "") > MAX_CHARACTERS:
                raise EvtempError(f"The demo takes up to {MAX_CHARACTERS:,} characters; evtemp tag takes longer texts.")
            document = tagger_of(name)(text)
        choices = _event_choices(document)
        picker = gr.Dropdown(choices=choices, value=choices[0][1] if choices else None, visible=bool(choices))
        return (name, document), document_html(document, characters=MAX_CHARACTERS), picker, ""

    def explain_event(tagged: tuple[str, Document] | None, index: int | None) -> str:
        if tagged is None or index is None:
            return ""
        name, document = tagged
        event = document.events[index]
        with shown_errors():
            return explanation_html(explain(tagger_of(name), document.text, event.spans[0]))

    tagger_of(model)
    with gr.Blocks(title="hf_evtemp", analytics_enabled=False) as demo:
        gr.Markdown("# hf_evtemp\nFinds the events in news text, and says whether each is past, ongoing or future.")
        with gr.Row():
            with gr.Column(scale=2):
                text = gr.Textbox(
                    _EXAMPLES["English"], label="Text", info=f"Up to {MAX_CHARACTERS:,} characters", lines=8
                )
                name = gr.Dropdown(list(map(_model_choice, models)), value=model, label="Model", filterable=False)
                button = gr.Button("Find events", variant="primary")
                gr.Examples([[example] for example in _EXAMPLES.values()], [text], example_labels=list(_EXAMPLES))
            with gr.Column(scale=3):
                events = gr.HTML(elem_id="events")
                picker = gr.Dropdown(label="Explain the status of", visible=False, interactive=True)
                explanation = gr.HTML(elem_id="explanation")
        tagged = gr.State()
        # One request at a time, as a tagger is not made for threads.
        private = {"api_visibility": "private", "concurrency_id": "models"}
        results = [tagged, events, picker, explanation]
        found = gr.on([demo.load, button.click], find_events, [text, name], results, **private)
        for after in (found.success, picker.input):
            after(explain_event, [tagged, picker], explanation, **private)
    return demo.queue(max_size=_WAITING_REQUESTS)


def launch(demo: Any, *, host: str = "127.0.0.1", port: int | None = None) -> str:
    """Serve the page from a thread, and return its address.

    The settings are spelled out, since Gradio would otherwise take them from the environment.
    """
    _, address, _ = demo.launch(
        server_name=host,
        server_port=port,
        share=False,
        ssr_mode=False,
        mcp_server=False,
        enable_monitoring=False,
        run_history=False,  # it would keep users' texts
        max_file_size=1,  # the page takes no uploads
        state_session_capacity=_SESSIONS,
        footer_links=[],
        quiet=True,
        prevent_thread_lock=True,
    )
    return str(address)


def _model_choice(name: str) -> tuple[str, str]:
    return f"{name} ({', '.join(read_config(Path(model_path(name)))['languages'])})", name


def _event_choices(document: Document) -> Sequence[tuple[str, int]]:
    return [(f"{i + 1}. {e.text}: {describe(e)}", i) for i, e in enumerate(document.events) if e.status]
