"""Tag news, and list what is still to come.

python examples/tag_news.py [FILE_OR_FOLDER]
"""

import sys
from pathlib import Path

import hf_evtemp

news = sys.argv[1] if len(sys.argv) > 1 else Path(__file__).with_name("news.txt")

tagger = hf_evtemp.load()
for document in tagger.pipe(hf_evtemp.read(news)):
    for event in document.events:
        if event.status == "FUTURE" and not event.negated:
            context = " ".join(document.text[max(event.start - 30, 0) : event.end + 30].split())
            print(f"{document.id}: {event.text} ({event.event_class}): …{context}…")
