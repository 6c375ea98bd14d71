"""The demo as a Hugging Face Space. docs/pictures.md says what else goes in this folder."""

import os

from hf_evtemp.views.demo import launch, make_demo

demo = make_demo()

if __name__ == "__main__":
    # A Space names the interface to listen on; anywhere else this stays on loopback.
    print(launch(demo, host=os.environ.get("GRADIO_SERVER_NAME", "127.0.0.1")), flush=True)
    demo.block_thread()
