"""`python -m daskmux` is the `daskmux` command."""

from daskmux.cli import main

if __name__ == "__main__":
    main(prog_name="daskmux")
