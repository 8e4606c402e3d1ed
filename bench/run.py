"""Measures hashlane beside its peers, and prints Markdown: run.py [SECTION...]"""

import sys

import files
import kernels
import service
from measure import machine

SECTIONS = {"kernels": kernels.run, "service": service.run, "files": files.run}

if __name__ == "__main__":
    if unknown := set(sys.argv[1:]) - set(SECTIONS):
        sys.exit(f"unknown section {', '.join(unknown)}; choose {', '.join(SECTIONS)}")
    print(machine())
    for section in sys.argv[1:] or SECTIONS:
        SECTIONS[section]()
