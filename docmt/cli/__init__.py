"""The command line. Each command imports its work only when it runs, so help comes at once."""

import logging
import signal
import sys

import click

from docmt.cli import measuring, training, translating
from docmt.pipelines.pools.garbage import collect_garbage_rarely


@click.group(
    commands=[
        *(translating.translate, translating.translate_corpus, translating.run_order),
        *(translating.export, translating.retrieve, translating.postedit, translating.terms),
        *(translating.serve, training.prepare, training.train),
        *(measuring.evaluate, measuring.report, measuring.sweep, measuring.probe, measuring.setup),
    ],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(package_name="docmt")
def docmt() -> None:
    """Translate whole documents, so that each reads as one text.

    Exit status: 0 done; 2 bad input or settings; 3 finished, with failed segments or unreadable
    rows; 1 anything else.
    """


def main() -> None:
    collect_garbage_rarely()
    handler = logging.StreamHandler()
    log = logging.getLogger("docmt")
    log.addHandler(handler)
    log.setLevel(logging.INFO)
    log.propagate = False
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # schedulers stop jobs this way
    try:
        docmt(standalone_mode=False)
    except click.ClickException as error:
        error.show()
        sys.exit(error.exit_code)
    except click.Abort as stop:
        notes = getattr(stop.__cause__, "__notes__", [])
        sys.exit(" ".join(["Stopped.", *notes]))
    except Exception as error:
        from docmt.schemas.errors import DocmtError

        if not isinstance(error, DocmtError | OSError):
            raise
        click.echo("\n".join([f"Error: {error}", *getattr(error, "__notes__", [])]), err=True)
        sys.exit(getattr(error, "exit_status", 1))
