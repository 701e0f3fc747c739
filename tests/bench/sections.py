"""Runs the parts of a benchmark that its arguments name, or all of them."""

import sys


def run_sections(usage, *sections):
    by_name = {section.__name__: section for section in sections}
    if not set(sys.argv[1:]) <= set(by_name):
        sys.exit(usage)
    for name in sys.argv[1:] or by_name:
        by_name[name]()
        print(flush=True)
