"""The `hopscope` command's entry point."""

import sys

import typer

from engine.cli import (
    catalogue,
    compare,
    explain,
    generate,
    inspect,
    leaderboard,
    predict,
    serve,
    spectrum,
    trace,
    train,
)
from engine.cli.arguments import TAKES_OPTION_FLAGS, TakesPairs
from engine.errors import UserError
from engine.threads import let_idle_threads_sleep

app = typer.Typer(
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.callback(invoke_without_command=True)(serve.serve)
app.command("open")(serve.open_run)
app.command("list")(catalogue.list_everything)
app.command()(catalogue.options)
app.command()(inspect.inspect)
app.command(context_settings=TAKES_OPTION_FLAGS)(train.train)
app.command(cls=TakesPairs)(predict.predict)
app.command()(trace.trace)
app.command()(spectrum.spectrum)
app.command(cls=TakesPairs, context_settings=TAKES_OPTION_FLAGS)(explain.explain)
app.command()(leaderboard.leaderboard)
app.command(context_settings=TAKES_OPTION_FLAGS)(compare.compare)
app.command(context_settings=TAKES_OPTION_FLAGS)(generate.generate)


def main() -> None:
    let_idle_threads_sleep()
    try:
        app(prog_name="hopscope")
    except UserError as error:
        print(f"hopscope: {error}", file=sys.stderr)
        sys.exit(2)


if __name__ == "__main__":
    main()
