"""The tables and figures of findings.md: see make_findings.py."""
