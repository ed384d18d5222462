"""Passwords that no label stands over, as in `log in as ops with Fluffy12`.

People and programs put them in too many places to list. So one classifier says how much a word is spelled like a
password, and another weighs that with what stands around it. `python -m benchmark.train` trains both.
"""
